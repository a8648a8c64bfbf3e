package dev.joulebook.warehouse.billing;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.StatementLine;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's energy and cost over a period. The three tables have the columns of the {@code
 * fleet_statement} macro, in which {@code name} is the team, or whatever else it is grouped by.
 *
 * @param boundary the one at which all of the period's energy is given
 * @param closedAt null unless the month is closed, and these are its frozen figures
 * @param totals a row per currency, without the adjustments
 * @param adjustments changes to earlier, closed months; they also have {@code for_month}
 * @param notes what a reader must know to use the figures
 */
public record Statement(
    Period period,
    Grouping by,
    String boundary,
    @Nullable String closedAt,
    Rows rows,
    Rows totals,
    Rows adjustments,
    List<String> notes) {
  /** A fleet may have millions of holders in a month. The cheaper ones share a row. */
  private static final int MOST_HOLDERS = 1000;

  /**
   * A closed month comes as it was frozen.
   *
   * @param boundary null for that of the last closing, else the widest that any host meters
   */
  public static Statement of(
      Database database, Period period, Grouping by, @Nullable Boundary boundary) {
    Ledger ledger = new Ledger(database, period, boundary, by == Grouping.HOLDER);
    List<String> notes = new ArrayList<>(waiting(database, period, ledger));
    if (by == Grouping.HOLDER) {
      notes.addAll(keepDearestHolders(database, period, ledger));
    }
    Rows rows = summary(database, "_own", Words.label(by));
    Rows totals = summary(database, "_own", "total");
    notes.addAll(new Caveats(database, period, ledger).list());
    ledger.findAdjustments();
    Closings.Closing frozen = ledger.frozen();
    return new Statement(
        period,
        by,
        ledger.boundary(),
        frozen == null ? null : frozen.at(),
        rows,
        totals,
        byMonth(
            database,
            "_adjustments",
            "FROM _fleet_summary('_earlier', '%s')".formatted(Words.label(by))),
        notes);
  }

  /** Its rows by another key than holder or tenant. It must be the database's last statement. */
  public Rows regrouped(Database database, Grouping other) {
    return summary(database, "_own", Words.label(other));
  }

  public LineSource source() {
    return new LineSource(period, boundary, closedAt != null);
  }

  /** The rows of an earlier period, and then its totals, to compare a statement with. */
  public static Rows figures(Database database, Period period, Grouping by) {
    // A month that was closed in another zone is taken as it is now.
    Closings.Closing closing = new Closings(database).of(period);
    boolean asClosed = closing == null || closing.zone().equals(period.zoneName());
    Ledger unused =
        new Ledger(
            database,
            asClosed ? period : new Period(period.from(), period.to(), period.zone(), null),
            null,
            false);
    return database.query(
        "SELECT *, false AS is_total FROM _fleet_summary('_own', '%s') UNION ALL SELECT *, true FROM _fleet_summary('_own', 'total')"
            .formatted(Words.label(by)));
  }

  /**
   * The events that freeze a month that is over, with its notes and the adjustments that it
   * carries.
   *
   * @param force closes it even if its coverage is low or a host has no price
   */
  public static List<StatementLine> closing(
      Database database, Period period, @Nullable Boundary boundary, Instant now, boolean force) {
    Ledger ledger = new Ledger(database, period, boundary, false);
    ledger.closings().requireClosable(period, now);
    Caveats caveats = new Caveats(database, period, ledger);
    List<String> conflicts = caveats.conflicts();
    if (!conflicts.isEmpty()) {
      throw new BadInputException(conflicts.get(0));
    }
    List<String> doubts = force ? List.of() : caveats.doubts();
    if (!doubts.isEmpty()) {
      throw new BadInputException(
          "%s is incomplete: %s. A closing cannot be undone; add what is missing, or give --force to close it with those notes"
              .formatted(period.month(), String.join(", and ", doubts)));
    }
    return ledger.close(caveats.list(), now);
  }

  /**
   * The rows of a query over {@code _earlier}, which holds the adjustments to each month in turn.
   */
  static Rows byMonth(Database database, String adjustments, String summary) {
    String earlier =
        "CREATE OR REPLACE TEMP TABLE _earlier AS FROM %s WHERE for_month = ?"
            .formatted(adjustments);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Fields each :
        database
            .query("SELECT DISTINCT for_month FROM %s ORDER BY 1".formatted(adjustments))
            .named()) {
      String month = each.required("for_month", each::text);
      database.query(earlier, month);
      for (List<@Nullable Object> row : database.query(summary).rows()) {
        rows.add(Stream.<@Nullable Object>concat(row.stream(), Stream.of(month)).toList());
      }
    }
    database.query(earlier, "");
    return new Rows(
        Stream.concat(database.query(summary).columns().stream(), Stream.of("for_month")).toList(),
        rows);
  }

  static List<String> waiting(Database database, Period period, Ledger ledger) {
    SortedSet<Long> stale = database.staleHours();
    int hours = stale.subSet(Times.nanos(period.from()), Times.nanos(period.to())).size();
    return ledger.frozen() != null || (hours == 0 && !stale.contains(LedgerLine.STANDING))
        ? List.of()
        : List.of(
            "The latest events%s are not in these figures yet; serve adds them within minutes, or run recompute."
                .formatted(hours == 0 ? "" : " of " + Words.count(hours, "hour")));
  }

  private static List<String> keepDearestHolders(Database database, Period period, Ledger ledger) {
    List<String> notes = new ArrayList<>();
    if (ledger.closings().of(period) != null) {
      notes.add(
          "A closed month keeps no holders, so these are present data, which may differ from its frozen statement.");
    }
    database.query(
        """
        CREATE OR REPLACE TEMP TABLE _own AS
        SELECT * EXCLUDE (dear) REPLACE (if(dear OR holder IS NULL, holder, '(other holders)') AS holder)
        FROM _own LEFT JOIN (
          SELECT holder, true AS dear FROM _own WHERE holder IS NOT NULL GROUP BY holder
          ORDER BY sum(total_cost) DESC NULLS LAST, sum(accelerator_hours) DESC, holder LIMIT %d) USING (holder)
        """
            .formatted(MOST_HOLDERS));
    if (!database.query("FROM _own WHERE holder = '(other holders)' LIMIT 1").rows().isEmpty()) {
      notes.add(
          "Only the %,d dearest holders have a row of their own; in SQL, fleet_statement with group_by := 'holder' lists them all."
              .formatted(MOST_HOLDERS));
    }
    return notes;
  }

  /** The zone in which months were closed, or UTC if none was. */
  public static ZoneId usualZone(Database database) {
    return database
        .query("SELECT time_zone FROM closed_lines ORDER BY month DESC LIMIT 1")
        .named()
        .stream()
        .map(row -> ZoneId.of(row.required("time_zone", row::text)))
        .findAny()
        .orElse(ZoneOffset.UTC);
  }

  private static Rows summary(Database database, String lines, String by) {
    return database.query("FROM _fleet_summary('%s', '%s')".formatted(lines, by));
  }
}
