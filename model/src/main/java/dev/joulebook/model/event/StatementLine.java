package dev.joulebook.model.event;

import dev.joulebook.model.Fields;
import dev.joulebook.model.table.UnixNanos;
import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A line of a closed statement. A closing counts once all its lines have arrived.
 *
 * @param forMonth the month that the line is about: an earlier one than {@code month} makes it an
 *     adjustment
 * @param day null only in the line that stands for a month with nothing in it
 */
public record StatementLine(
    String month,
    String timeZone,
    String closingBoundary,
    @UnixNanos long closedAt,
    int line,
    int lines,
    String forMonth,
    @Nullable String day,
    @Nullable String host,
    @Nullable String team,
    @Nullable String model,
    @Nullable String currency,
    String energyBoundary,
    @Nullable Double acceleratorHours,
    @Nullable Double energyWh,
    @Nullable Double billedKwh,
    @Nullable Double acceleratorCost,
    @Nullable Double energyCost,
    @Nullable Double totalCost,
    @Nullable Double co2eKg,
    @Nullable Double hostHours,
    @Nullable Double meteredHours,
    @Nullable Long requests,
    @Nullable Long successfulTasks,
    @Nullable Long outputTokens,
    @Nullable Long usefulTokens,
    @Nullable String matchedBy,
    @Nullable Boolean metered,
    @Nullable Boolean simulated)
    implements FlatEvent {
  private static final Set<String> ZONES = Set.copyOf(ZoneId.getAvailableZoneIds());

  public static StatementLine read(Fields fields) {
    return new StatementLine(
        month(fields, "month"),
        zone(fields),
        Boundary.named(fields.required("closing_boundary", fields::name)).label(),
        fields.required("closed_at", fields::time),
        fields.required("line", name -> fields.count(name, 1)),
        fields.required("lines", name -> fields.count(name, 1)),
        month(fields, "for_month"),
        fields.name("day"),
        fields.name("host"),
        fields.name("team"),
        fields.name("model"),
        fields.name("currency"),
        fields.required("energy_boundary", fields::name),
        fields.number("accelerator_hours"),
        fields.number("energy_wh"),
        fields.number("billed_kwh"),
        fields.number("accelerator_cost"),
        fields.number("energy_cost"),
        fields.number("total_cost"),
        fields.number("co2e_kg"),
        fields.number("host_hours"),
        fields.number("metered_hours"),
        change(fields, "requests"),
        change(fields, "successful_tasks"),
        change(fields, "output_tokens"),
        change(fields, "useful_tokens"),
        fields.name("matched_by"),
        fields.truth("metered"),
        fields.truth("simulated"));
  }

  @Override
  public String type() {
    return "statement_line";
  }

  private static String month(Fields fields, String name) {
    String month = fields.required(name, fields::name);
    if (!month.matches("2[01]\\d\\d-(0[1-9]|1[0-2])")) {
      throw fields.wrong(name, "a month such as 2026-11");
    }
    return month;
  }

  private static String zone(Fields fields) {
    String zone = fields.required("time_zone", fields::name);
    if (!ZONES.contains(zone)) {
      throw fields.wrong("time_zone", "a zone such as Europe/Berlin");
    }
    return zone;
  }

  /** In an adjustment, a count may fall. */
  private static @Nullable Long change(Fields fields, String name) {
    return fields.integer(name, -Long.MAX_VALUE, Long.MAX_VALUE);
  }
}
