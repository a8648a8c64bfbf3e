package dev.joulebook.model.result;

import dev.joulebook.model.event.Boundary;
import org.jspecify.annotations.Nullable;

/**
 * One meter over a run's window, by both methods.
 *
 * @param inRun false for a GPU on the run's hosts that is not the run's
 */
public record MeterEnergy(
    String host,
    String meter,
    Boundary boundary,
    @Nullable String source,
    boolean inRun,
    @Nullable EnergyMethod method,
    int readings,
    double coverage,
    @Nullable Double energyWh,
    @Nullable Double energyWhLow,
    @Nullable Double energyWhHigh,
    @Nullable Double counterWh,
    @Nullable Double powerWh) {}
