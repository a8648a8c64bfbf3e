package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement's lines as a FOCUS 1.2 dataset, whose costs add up to the statement's. */
public final class FocusExport {
  /** Unless a line has one of these, it has nothing that FOCUS could call a charge. */
  private static final String PRICED = "(accelerator_cost IS NOT NULL OR energy_cost IS NOT NULL)";

  private static final List<String> LINE_COLUMNS =
      List.of(
          "day",
          "host",
          "team",
          "namespace",
          "service",
          "model",
          "cost_center",
          "site",
          "currency",
          "energy_boundary",
          "accelerator_hours",
          "priced_accelerator_hours",
          "accelerator_cost",
          "idle_accelerator_hours",
          "unheld_accelerator_hours",
          "embodied_co2e_kg",
          "energy_wh",
          "billed_kwh",
          "priced_kwh",
          "energy_cost",
          "facility_wh",
          "estimated_wh",
          "co2e_kg",
          "market_co2e_kg",
          "host_hours",
          "metered_hours",
          "partial",
          "simulated");

  private final Database database;
  private final Statement statement;
  private final RowSink table;

  private FocusExport(Database database, Statement statement, RowSink table) {
    this.database = database;
    this.statement = statement;
    this.table = table;
  }

  /**
   * Writes the period's own charges, and then its corrections of closed months.
   *
   * @return the statement's notes, and what the dataset leaves out
   */
  public static List<String> write(
      Database database, Period period, @Nullable Boundary boundary, RowSink table) {
    // This also leaves the statement's lines in _own and _adjustments.
    return write(database, Statement.of(database, period, Grouping.TEAM, boundary), "_own", "_adjustments", table);
  }

  /** The same for the chargeback, in which a tenant is the sub-account and a service the resource. */
  public static List<String> writeTenants(Database database, Period period, @Nullable Boundary boundary, boolean shareIdle, RowSink table) {
    Statement statement = TenantStatement.of(database, period, boundary, shareIdle);
    String asLines = "(FROM _own WHERE false UNION ALL BY NAME SELECT * EXCLUDE (tenant), service AS host, tenant AS team, starts_with(service, 'simulated-') AS simulated FROM %s)";
    return write(database, statement, asLines.formatted("_tenants"), asLines.formatted("_tenant_adjustments"), table);
  }

  private static List<String> write(Database database, Statement statement, String own, String adjustments, RowSink table) {
    FocusExport export = new FocusExport(database, statement, table);
    // The days of a closed month are those of its closing, whatever zone is asked for now.
    ZoneId closedIn = Statement.usualZone(database);
    List<String> notes = new ArrayList<>(statement.notes());
    notes.addAll(export.leftOut(own));
    table.start(FocusColumns.names());
    export.write(own, null);
    export.write(adjustments, closedIn);
    table.end();
    return notes;
  }

  /** {@code closedIn} is null for the period's own lines. */
  private void write(String lines, @Nullable ZoneId closedIn) {
    database.each(
        "SELECT %s FROM %s WHERE %s ORDER BY ALL"
            .formatted(String.join(", ", LINE_COLUMNS), lines, PRICED),
        List.of(),
        RowSink.of(
            values -> {
              Fields line = named(values);
              LocalDate day = LocalDate.parse(line.required("day", line::text));
              Period charged =
                  closedIn == null
                      ? statement.period().within(day)
                      : Period.of(YearMonth.from(day), closedIn).within(day);
              FocusCharge.of(statement, line, charged, closedIn != null)
                  .forEach(charge -> table.row(FocusColumns.values(charge)));
            }));
  }

  private static Fields named(List<? extends @Nullable Object> values) {
    Map<String, @Nullable Object> named = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      named.put(LINE_COLUMNS.get(i), values.get(i));
    }
    return new Fields(named, null);
  }

  /** A FOCUS cost cannot be null, and 0 would say that the hardware was free. */
  private List<String> leftOut(String lines) {
    String query =
        """
        SELECT sum(accelerator_hours) AS hours, sum(billed_kwh) AS kwh FROM %s
        WHERE NOT %s HAVING hours > 0 OR kwh > 0
        """
            .formatted(lines, PRICED);
    return database.query(query).named().stream()
        .map(
            sums ->
                "The FOCUS rows leave out %s GPU-hours and %s kWh that have no price, and their carbon; --format csv has them."
                    .formatted(
                        Numbers.rounded(requireNonNullElse(sums.number("hours"), 0.0)),
                        Numbers.rounded(requireNonNullElse(sums.number("kwh"), 0.0))))
        .toList();
  }
}
