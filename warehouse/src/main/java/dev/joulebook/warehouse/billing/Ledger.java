package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.StatementLine;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.billing.Closings.Closing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts a period's own lines into the table {@code _own}, as they were frozen if it is a closed
 * month, and its adjustments to closed months into {@code _adjustments}.
 */
final class Ledger {
  private final Database database;
  private final Period period;
  private final Closings closings;
  private final @Nullable Closing frozen;
  private final LineSource source;
  private final String boundary;

  /** Closed months keep no holders, so {@code byHolder} always gives present data. */
  Ledger(Database database, Period period, @Nullable Boundary asked, boolean byHolder) {
    this.database = database;
    this.period = period;
    closings = new Closings(database);
    frozen = byHolder ? null : closings.of(period);
    source = LineSource.of(database, closings, period, asked, byHolder);
    boundary = source.boundary();
    database.query("CREATE OR REPLACE TEMP TABLE _own AS " + source.lines(byHolder));
  }

  String boundary() {
    return boundary;
  }

  /** Null unless the lines are those of a closed month. */
  @Nullable Closing frozen() {
    return frozen;
  }

  Closings closings() {
    return closings;
  }

  /** Fills {@code _adjustments}. */
  void findAdjustments() {
    database.query(
        "CREATE OR REPLACE TEMP TABLE _adjustments AS "
            + (frozen != null ? source.frozenLines("<>") : "FROM _own WHERE false"));
    closings
        .adjustedIn(period)
        .forEach(
            (month, closing) ->
                database.query(
                    "INSERT INTO temp.main._adjustments BY NAME "
                        + LineSource.changes(month, closing)));
  }

  /** The events that freeze the lines, the adjustments and these notes. */
  List<StatementLine> close(List<String> caveats, Instant now) {
    String month = requireNonNull(period.month()).toString();
    findAdjustments();
    List<Fields> lines =
        new ArrayList<>(
            database.query("FROM (FROM _own UNION ALL FROM _adjustments) ORDER BY ALL").named());
    if (lines.isEmpty()) {
      lines.add(new Fields(Map.of("for_month", month, "energy_boundary", boundary), null));
    }
    if (!database
        .query(
            "SELECT 1 FROM _own WHERE service IS NOT NULL UNION ALL SELECT 1 FROM _adjustments WHERE service IS NOT NULL UNION ALL SELECT 1 FROM _service_hours LIMIT 1")
        .rows()
        .isEmpty()) {
      lines.addAll(new TenantLedger(database, period, this).toClose());
    }
    List<StatementLine> events = new ArrayList<>();
    for (Fields line : lines) {
      Map<String, @Nullable Object> values = new HashMap<>();
      line.names().forEach(name -> values.put(name, line.raw(name)));
      values.put("month", month);
      values.put("time_zone", period.zoneName());
      values.put("closing_boundary", boundary);
      values.put("closed_at", Times.nanos(now));
      values.put("line", events.size() + 1L);
      values.put("lines", (long) lines.size());
      if (events.isEmpty()) {
        values.put("caveats", Json.write(caveats));
      }
      events.add(StatementLine.read(new Fields(values, null)));
    }
    return events;
  }
}
