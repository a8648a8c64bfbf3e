package dev.joulebook.model.result;

import org.jspecify.annotations.Nullable;

/** A run's cost, term by term. A term is null without its price, or without its quantity. */
public record Cost(
    @Nullable String currency,
    @Nullable Double acceleratorHours,
    @Nullable String energyBoundary,
    @Nullable Double energyKwh,
    @Nullable Double acceleratorCost,
    @Nullable Double inputTokenCost,
    @Nullable Double outputTokenCost,
    @Nullable Double fixedCost,
    @Nullable Double energyCost,
    @Nullable Double outageCost,
    @Nullable Double failedTasksCost,
    @Nullable Double totalCost,
    @Nullable Double costPerAttempt,
    @Nullable Double costPerSuccessfulTask,
    @Nullable Double costPerMillionOutputTokens,
    @Nullable Double costPerMillionUsefulTokens,
    @Nullable Double co2eKg) {}
