package dev.joulebook.warehouse.billing;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a period's lines come from.
 *
 * @param boundary the one at which their energy is given
 * @param closed whether they are those that a closing froze
 */
public record LineSource(Period period, String boundary, boolean closed) {
  /** As a statement chooses, where {@code asked} is null. */
  public static LineSource of(Database database, Period period, @Nullable Boundary asked) {
    return of(database, new Closings(database), period, asked, false);
  }

  /** With {@code present}, a closed month is taken as it is now. */
  static LineSource of(
      Database database,
      Closings closings,
      Period period,
      @Nullable Boundary asked,
      boolean present) {
    Closings.Closing frozen = present ? null : closings.of(period);
    if (frozen == null) {
      return new LineSource(
          period,
          asked != null
              ? asked.label()
              : closings
                  .last()
                  .map(Closings.Closing::boundary)
                  .orElseGet(() -> widest(database, period)),
          false);
    }
    if (!frozen.zone().equals(period.zoneName())
        || (asked != null && !asked.label().equals(frozen.boundary()))) {
      throw new BadInputException(
          "%s was closed in the zone %s, at the %s boundary; for another view of it, use --from and --to"
              .formatted(period.month(), frozen.zone(), frozen.boundary()));
    }
    return new LineSource(period, frozen.boundary(), true);
  }

  /** The period's own lines. A closed month keeps no holders, so those are always present data. */
  String lines(boolean byHolder) {
    return closed && !byHolder
        ? frozenLines("=")
        : "SELECT *, '%s' AS for_month FROM fleet_lines('%s', '%s', in_zone := '%s', at_boundary := %s, by_holder := %s)"
            .formatted(
                Objects.toString(period.month(), ""),
                period.from(),
                period.to(),
                period.zoneName(),
                Sql.literal(boundary),
                byHolder);
  }

  /** Those whose {@code for_month} compares so with the month itself. */
  String frozenLines(String comparison) {
    return "FROM closed_lines WHERE month = '%s' AND day IS NOT NULL AND for_month %s month"
        .formatted(period.month(), comparison);
  }

  /** The SQL of a statement's rows, which stands by itself. */
  public String summary(Grouping by) {
    return summary(lines(by == Grouping.HOLDER), Words.label(by));
  }

  /** The SQL of the lines by which the period adjusts closed months. */
  public String adjustments(Database database) {
    return closed
        ? frozenLines("<>")
        : new Closings(database)
            .adjustedIn(period).entrySet().stream()
                .map(each -> changes(each.getKey(), each.getValue()))
                .collect(Collectors.joining("\nUNION ALL BY NAME "));
  }

  /** How a closed month now differs from all that statements have said of it. */
  static String changes(YearMonth month, Closings.Closing closing) {
    Period then = Period.of(month, ZoneId.of(closing.zone()));
    return "SELECT *, '%1$s' AS for_month FROM _fleet_changes('%1$s', '%2$s', '%3$s', '%4$s', '%5$s', %6$s)"
        .formatted(
            month,
            then.from(),
            then.to(),
            then.zoneName(),
            Boundary.named(closing.boundary()).label(),
            closing.caveats() != null);
  }

  static String summary(String lines, String by) {
    return "WITH lines AS MATERIALIZED (%s)\nSELECT * FROM _fleet_summary('lines', '%s')"
        .formatted(lines, by);
  }

  private static String widest(Database database, Period period) {
    Fields widest =
        database
            .query("FROM _widest_boundary('%s', '%s')".formatted(period.from(), period.to()))
            .named()
            .get(0);
    return widest.required("widest", widest::text);
  }
}
