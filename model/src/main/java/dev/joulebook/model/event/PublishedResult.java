package dev.joulebook.model.event;

import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.event.FieldRules.FreeText;
import org.jspecify.annotations.Nullable;

/**
 * A row of a public results table.
 *
 * @param id the same for the same row of the same round, whichever file it came from
 * @param accelerators in the whole system; null where there are none, or of several types
 * @param meteredWatts the system's measured power, where the table has it
 */
public record PublishedResult(
    String id,
    String round,
    @FreeText @Nullable String submitter,
    @FreeText @Nullable String system,
    @FreeText @Nullable String platform,
    String model,
    String scenario,
    @Nullable String division,
    @Nullable String suite,
    @Nullable String availability,
    @FreeText @Nullable String precision,
    @FreeText @Nullable String accelerator,
    @AtLeast(1) @Nullable Integer accelerators,
    @AtLeast(1) @Nullable Integer nodes,
    @FreeText @Nullable String engine,
    double result,
    String units,
    @Nullable Double meteredWatts,
    @FreeText @Nullable String location,
    int version)
    implements FlatEvent {}
