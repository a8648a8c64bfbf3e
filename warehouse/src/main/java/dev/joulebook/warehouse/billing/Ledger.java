package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.StatementLine;
import dev.joulebook.warehouse.Database;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Puts a statement's lines into the table {@code _ledger}: its period's own, and adjustments to
 * closed months.
 */
final class Ledger {
  private record Closing(String zone, String boundary, String at) {}

  private final Database database;
  private final Period period;
  private final NavigableMap<YearMonth, Closing> closings = new TreeMap<>();
  private final @Nullable Closing frozen;
  private final String boundary;

  Ledger(Database database, Period period, @Nullable Boundary asked) {
    this.database = database;
    this.period = period;
    for (Fields row :
        database
            .query(
                "SELECT DISTINCT month, time_zone, closing_boundary, closed_at FROM closed_lines")
            .named()) {
      closings.put(
          YearMonth.parse(row.required("month", row::text)),
          new Closing(
              row.required("time_zone", row::text),
              row.required("closing_boundary", row::text),
              row.required("closed_at", row::text)));
    }
    YearMonth month = period.month();
    frozen = month == null ? null : closings.get(month);
    if (frozen == null) {
      boundary = asked != null ? asked.label() : usualBoundary();
      fillOpen();
      return;
    }
    if (!frozen.zone().equals(period.zoneName())
        || (asked != null && !asked.label().equals(frozen.boundary()))) {
      throw new BadInputException(
          "%s was closed in the zone %s, at the %s boundary; for another view of it, use --from and --to"
              .formatted(month, frozen.zone(), frozen.boundary()));
    }
    boundary = frozen.boundary();
    database.query(
        "CREATE OR REPLACE TEMP TABLE _ledger AS SELECT *, for_month <> month AS adjusts FROM closed_lines WHERE month = ? AND day IS NOT NULL",
        String.valueOf(month));
  }

  String boundary() {
    return boundary;
  }

  @Nullable String closedAt() {
    return frozen == null ? null : frozen.at();
  }

  List<StatementLine> close(Instant now) {
    YearMonth month = requireNonNull(period.month());
    requireClosable(month, now);
    List<Fields> lines =
        new ArrayList<>(
            database.query("SELECT * EXCLUDE (adjusts) FROM _ledger ORDER BY ALL").named());
    if (lines.isEmpty()) {
      lines.add(
          new Fields(Map.of("for_month", month.toString(), "energy_boundary", boundary), null));
    }
    List<StatementLine> events = new ArrayList<>();
    for (Fields line : lines) {
      Map<String, @Nullable Object> values = new HashMap<>();
      line.names().forEach(name -> values.put(name, line.raw(name)));
      values.putAll(
          Map.of(
              "month",
              month.toString(),
              "time_zone",
              period.zoneName(),
              "closing_boundary",
              boundary,
              "closed_at",
              Times.nanos(now),
              "line",
              events.size() + 1L,
              "lines",
              (long) lines.size()));
      events.add(StatementLine.read(new Fields(values, null)));
    }
    return events;
  }

  private void requireClosable(YearMonth month, Instant now) {
    if (frozen != null) {
      throw new BadInputException(
          "%s was closed at %s; what has changed since is an adjustment to the next open month"
              .formatted(month, frozen.at()));
    }
    if (now.isBefore(period.to())) {
      throw new BadInputException(
          "%s is not over; close it after %s".formatted(period, period.to()));
    }
    if (!closings.isEmpty()) {
      Closing last = closings.lastEntry().getValue();
      if (!last.zone().equals(period.zoneName())) {
        throw new BadInputException(
            "earlier months were closed in the zone %s, so in another some hours would be billed twice or never; leave out --tz"
                .formatted(last.zone()));
      }
      if (month.isAfter(closings.lastKey().plusMonths(1))) {
        throw new BadInputException(
            "months close in order, so that adjustments have a next one; close %s first"
                .formatted(closings.lastKey().plusMonths(1)));
      }
    }
    Caveats.conflicts(database, period).stream()
        .findFirst()
        .ifPresent(
            conflict -> {
              throw new BadInputException(conflict);
            });
  }

  private String usualBoundary() {
    Fields widest = database.query("FROM _widest_boundary").named().get(0);
    return closings.isEmpty()
        ? widest.required("widest", widest::text)
        : closings.lastEntry().getValue().boundary();
  }

  private void fillOpen() {
    database.query(
        "CREATE OR REPLACE TEMP TABLE _ledger AS SELECT *, '%s' AS for_month, false AS adjusts FROM fleet_lines('%s', '%s', in_zone := '%s', at_boundary := '%s')"
            .formatted(
                Objects.toString(period.month(), ""),
                period.from(),
                period.to(),
                period.zoneName(),
                boundary));
    if (!closings.isEmpty() && closings.lastKey().plusMonths(1).equals(period.month())) {
      closings.forEach(
          (month, closing) -> {
            Period then = Period.of(month, ZoneId.of(closing.zone()));
            database.query(
                "INSERT INTO temp.main._ledger BY NAME SELECT *, '%1$s' AS for_month, true AS adjusts FROM _fleet_changes('%1$s', '%2$s', '%3$s', '%4$s', '%5$s')"
                    .formatted(
                        month,
                        then.from(),
                        then.to(),
                        then.zoneName(),
                        Boundary.named(closing.boundary()).label()));
          });
    }
  }
}
