package dev.joulebook.model.result;

import org.jspecify.annotations.Nullable;

/** A run's energy at one boundary, measured or derived. Boundaries nest, so never add two. */
public record BoundaryEnergy(
    String boundary,
    @Nullable EnergyMethod method,
    int meters,
    double coverage,
    @Nullable Double energyWh,
    @Nullable Double energyWhLow,
    @Nullable Double energyWhHigh,
    @Nullable Double meanWatts,
    @Nullable Double whPerSuccessfulTask,
    @Nullable Double joulesPerOutputToken,
    @Nullable Double joulesPerUsefulToken,
    @Nullable Double idleWatts) {}
