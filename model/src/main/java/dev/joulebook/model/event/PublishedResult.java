package dev.joulebook.model.event;

import dev.joulebook.model.Fields;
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
    @Nullable String submitter,
    @Nullable String system,
    @Nullable String platform,
    String model,
    String scenario,
    @Nullable String division,
    @Nullable String suite,
    @Nullable String availability,
    @Nullable String precision,
    @Nullable String accelerator,
    @Nullable Integer accelerators,
    @Nullable Integer nodes,
    @Nullable String engine,
    double result,
    String units,
    @Nullable Double meteredWatts,
    @Nullable String location,
    int version)
    implements FlatEvent {
  static PublishedResult read(Fields fields, int version) {
    return new PublishedResult(
        fields.required("id", fields::name),
        fields.required("round", fields::name),
        fields.text("submitter"),
        fields.text("system"),
        fields.text("platform"),
        fields.required("model", fields::name),
        fields.required("scenario", fields::name),
        fields.name("division"),
        fields.name("suite"),
        fields.name("availability"),
        fields.text("precision"),
        fields.text("accelerator"),
        fields.count("accelerators", 1),
        fields.count("nodes", 1),
        fields.text("engine"),
        fields.required("result", fields::number),
        fields.required("units", fields::name),
        fields.number("metered_watts"),
        fields.text("location"),
        version);
  }

  @Override
  public String type() {
    return "published_result";
  }
}
