package dev.joulebook.model.result;

import java.util.List;

/**
 * One request's allocated energy, which belongs to the result of the same revision and sequence.
 *
 * @param energyWh for each of {@code boundaries}
 */
public record RequestShare(
    String run,
    int revision,
    long sequence,
    String id,
    WorkOutcome outcome,
    List<String> boundaries,
    List<Double> energyWh) {}
