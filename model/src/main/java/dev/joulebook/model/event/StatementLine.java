package dev.joulebook.model.event;

import dev.joulebook.model.Fields;
import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.event.FieldRules.FreeText;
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
 * @param requests like the other counts, it may fall in an adjustment
 * @param caveats the statement's notes as a JSON array, in its first line; null if format 2 closed
 *     it
 * @param tenant set in the lines that divide a service among its tenants, and so repeat its amounts;
 *     the first of those has their notes
 */
public record StatementLine(
    String month,
    String timeZone,
    String closingBoundary,
    @UnixNanos long closedAt,
    @AtLeast(1) int line,
    @AtLeast(1) int lines,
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
    @AtLeast(-Long.MAX_VALUE) @Nullable Long requests,
    @AtLeast(-Long.MAX_VALUE) @Nullable Long successfulTasks,
    @AtLeast(-Long.MAX_VALUE) @Nullable Long outputTokens,
    @AtLeast(-Long.MAX_VALUE) @Nullable Long usefulTokens,
    @Nullable String matchedBy,
    @Nullable Boolean metered,
    @Nullable Boolean simulated,
    @Nullable String namespace,
    @Nullable String service,
    @Nullable String site,
    @Nullable String costCenter,
    @Nullable Double idleAcceleratorHours,
    @Nullable Double idleCost,
    @Nullable Double unheldAcceleratorHours,
    @Nullable Double unheldCost,
    @Nullable Double estimatedWh,
    @Nullable Double marketCo2eKg,
    @Nullable Double embodiedCo2eKg,
    @Nullable Double acceleratorWh,
    @Nullable Double restOfHostWh,
    @Nullable Double facilityWh,
    @Nullable Double pricedAcceleratorHours,
    @Nullable Double pricedKwh,
    @Nullable Boolean partial,
    @Nullable Boolean modelMatched,
    @Nullable Boolean modelMetered,
    @FreeText @Nullable String caveats,
 @Nullable String tenant,
 @AtLeast(-Long.MAX_VALUE) @Nullable Long inputTokens)
    implements FlatEvent {
  private static final Set<String> ZONES = Set.copyOf(ZoneId.getAvailableZoneIds());

  public StatementLine(
      String month,
      String timeZone,
      String closingBoundary,
      long closedAt,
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
      @Nullable Boolean simulated) {
    this(
        month,
        timeZone,
        closingBoundary,
        closedAt,
        line,
        lines,
        forMonth,
        day,
        host,
        team,
        model,
        currency,
        energyBoundary,
        acceleratorHours,
        energyWh,
        billedKwh,
        acceleratorCost,
        energyCost,
        totalCost,
        co2eKg,
        hostHours,
        meteredHours,
        requests,
        successfulTasks,
        outputTokens,
        usefulTokens,
        matchedBy,
        metered,
        simulated,
        null, null, null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  public static StatementLine read(Fields fields) {
    return EventSchema.of(StatementLine.class)
        .read(fields)
        .set("month", month(fields, "month"))
        .set("time_zone", zone(fields))
        .set(
            "closing_boundary",
            Boundary.named(fields.required("closing_boundary", fields::name)).label())
        .set("for_month", month(fields, "for_month"))
        .toRecord(StatementLine.class);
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
}
