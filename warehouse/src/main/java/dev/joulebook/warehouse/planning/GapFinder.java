package dev.joulebook.warehouse.planning;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/**
 * Finds the readings that follow each other at a distance, around some stale hours. An hour is
 * settled from the readings near it, so its order must bring along those that are farther off.
 */
final class GapFinder {
  /** Any two readings that are farther apart than this lie in different buckets. */
  private static final long BUCKET = 10 * 60 * Times.SECOND;

  private static final long MARGIN = 2 * BUCKET;
  private static final long FARTHEST = HoursOrder.Gap.LONGEST_OF_COUNTER_NANOS + MARGIN;

  /** Days are looked at together up to this many readings. */
  private static final long MOST_ROWS = 20_000_000;

  /** The first and last reading in each bucket, of each meter's counter and of its watts. */
  private static final String BUCKETS =
      """
      SELECT host, meter, boundary, source, counter, if(counter, joules_first, watts_first) AS first, if(counter, joules_last, watts_last) AS last
      FROM (
        SELECT host, meter, boundary, source, min(joules_at) AS joules_first, max(joules_at) AS joules_last, min(watts_at) AS watts_first, max(watts_at) AS watts_last
        FROM (
          SELECT *, epoch_ns(sampled_at) AS ns, if(isfinite(joules_total) AND joules_total >= 0, ns, NULL) AS joules_at, if(isfinite(watts) AND watts >= 0, ns, NULL) AS watts_at
          FROM %s WHERE %s)
        GROUP BY host, meter, boundary, source, ns // %d), (VALUES (true), (false)) AS kinds(counter)
      WHERE first IS NOT NULL
      """;

  /** Watts are bridged only in a regular series, in which a neighbouring gap is about as long. */
  private static final String GAPS =
      """
      SELECT * FROM (
        SELECT host, meter, boundary, source, counter, lag(last) OVER series AS since, first AS until, until - since AS length
        FROM _buckets WINDOW series AS (PARTITION BY host, meter, boundary, source, counter ORDER BY first)
        QUALIFY length > %1$d)
      WINDOW series AS (PARTITION BY host, meter, boundary, source, counter ORDER BY since)
      QUALIFY length > %2$d AND since < %6$d AND until > %5$d AND if(counter, length <= %3$d, length <= %4$d AND (
        (lag(until) OVER series = since AND lag(length) OVER series / length BETWEEN 0.75 AND 1 / 0.75)
        OR (lead(since) OVER series = until AND lead(length) OVER series / length BETWEEN 0.75 AND 1 / 0.75)))
      """;

  private static final String VALUES =
      """
      SELECT host, meter, boundary, counter, since, until,
        arg_max(value, (version, value)) FILTER (ns = since) AS start_value, arg_max(value, (version, value)) FILTER (ns = until) AS end_value
      FROM (
        SELECT ends.*, version, if(counter, joules_total, watts) AS value
        FROM (SELECT *, unnest([since, until]) AS ns FROM _gaps) AS ends
        JOIN (FROM %s WHERE %s) AS reading ON (reading.host, reading.meter, reading.boundary) = (ends.host, ends.meter, ends.boundary)
          AND reading.source IS NOT DISTINCT FROM ends.source AND epoch_ns(sampled_at) = ns)
      GROUP BY host, meter, boundary, source, counter, since, until ORDER BY host, meter, boundary, since, until, counter, start_value
      """;

  private final Database database;
  private final Catalog catalog;
  private final Map<String, Set<HoursOrder.Gap>> gaps = new HashMap<>();

  private GapFinder(Database database) {
    this.database = database;
    catalog = database.catalog();
  }

  /**
   * By host. It adds to {@code stale} every hour of a gap, since a new reading at one end changes
   * them all.
   */
  static Map<String, Set<HoursOrder.Gap>> find(StaleHours stale, Database database) {
    GapFinder finder = new GapFinder(database);
    finder.around(stale, Set.of());
    StaleHours reached = StaleHours.none();
    finder.gaps.forEach(
        (host, found) ->
            found.forEach(
                gap -> {
                  for (long hour = gap.start() / HostHour.NANOS * HostHour.NANOS;
                      hour < gap.end();
                      hour += HostHour.NANOS) {
                    reached.add(hour, Set.of(host), true);
                  }
                }));
    // In such an hour another meter may be silent, and would not show among the readings near it.
    finder.around(reached, Set.copyOf(finder.gaps.keySet()));
    stale.add(reached);
    return finder.gaps;
  }

  private void around(StaleHours stale, Set<String> sparse) {
    SortedMap<Long, Set<String>> left = stale.metered();
    while (!left.isEmpty()) {
      long since = left.firstKey();
      long until = since / Times.DAY * Times.DAY + Times.DAY;
      while (!left.subMap(until, until + Times.DAY).isEmpty()
          && rows(since, until + Times.DAY) <= MOST_ROWS) {
        until += Times.DAY;
      }
      try {
        within(stale.meteredBetween(since, until), sparse);
      } catch (IllegalStateException unreadable) {
        // Planning meets the same file, and sets its day aside.
        if (until - since > Times.DAY) {
          for (long day = since / Times.DAY * Times.DAY; day < until; day += Times.DAY) {
            around(stale.meteredBetween(day, day + Times.DAY), sparse);
          }
        }
      }
      left = left.tailMap(until);
    }
  }

  private long rows(long since, long until) {
    return catalog.files(Table.POWER, since, until).stream()
        .mapToLong(file -> catalog.stats(file).rows())
        .sum();
  }

  private void within(StaleHours stale, Set<String> sparse) {
    long since = stale.metered().firstKey();
    long until = stale.metered().lastKey() + HostHour.NANOS;
    List<TableFile> near =
        stale.ofHosts(catalog.files(Table.POWER, since - MARGIN, until + MARGIN - 1), catalog);
    database.execute(
        "CREATE OR REPLACE TEMP TABLE _buckets AS "
            + buckets(near, HourPlanner.OF_FLEET, since - MARGIN, until + MARGIN));
    Set<String> hosts = new HashSet<>(sparse);
    hosts.addAll(
        texts(
            "SELECT DISTINCT host FROM %s WHERE coarse_s IS NOT NULL AND %s"
                .formatted(
                    database.scan(
                        Table.HOST_HOURS,
                        stale.ofHosts(catalog.files(Table.HOST_HOURS, since, until - 1), catalog)),
                    Sql.between("hour", since, until - 1))));
    Set<String> before = lacking("last < " + since, hosts);
    Set<String> after = lacking("first >= " + until, hosts);
    lookFarther(before, since - FARTHEST, since - MARGIN);
    lookFarther(after, until + MARGIN, until + FARTHEST);
    long watts = HoursOrder.Gap.LONGEST_OF_WATTS_NANOS;
    database.execute(
        "CREATE OR REPLACE TEMP TABLE _gaps AS "
            + GAPS.formatted(
                BUCKET,
                PowerSample.REACH_NANOS,
                HoursOrder.Gap.LONGEST_OF_COUNTER_NANOS,
                watts,
                since - watts,
                until + watts));
    Set<String> found = texts("SELECT DISTINCT host FROM _gaps");
    found.removeIf(
        host ->
            stale.metered().values().stream()
                .noneMatch(names -> names.isEmpty() || names.contains(host)));
    if (!found.isEmpty()) {
      readEnds(found, since - FARTHEST, until + FARTHEST);
    }
    database.execute("DROP TABLE _buckets; DROP TABLE _gaps");
  }

  /** These hosts, and those with a meter that has under two readings in a margin. */
  private Set<String> lacking(String inMargin, Set<String> hosts) {
    Set<String> lacking =
        texts(
            "SELECT DISTINCT host FROM _buckets GROUP BY host, meter, boundary, source, counter HAVING (min(first) FILTER (%1$s) < max(last) FILTER (%1$s)) IS NOT true"
                .formatted(inMargin));
    lacking.addAll(hosts);
    return lacking;
  }

  private void lookFarther(Set<String> hosts, long since, long until) {
    List<TableFile> files = catalog.holding(catalog.files(Table.POWER, since, until - 1), hosts);
    if (!files.isEmpty()) {
      database.execute(
          "INSERT INTO _buckets " + buckets(files, Sql.in("host", hosts), since, until));
    }
  }

  private String buckets(List<TableFile> files, String ofHosts, long since, long until) {
    return BUCKETS.formatted(
        database.scan(Table.POWER, files),
        ofHosts + " AND " + Sql.between("sampled_at", since, until - 1),
        BUCKET);
  }

  private void readEnds(Set<String> hosts, long since, long until) {
    String query =
        VALUES.formatted(
            database.scan(
                Table.POWER, catalog.holding(catalog.files(Table.POWER, since, until), hosts)),
            Sql.in("host", hosts) + " AND " + Sql.between("sampled_at", since, until));
    for (Fields row : database.rows(query, List.of()).named()) {
      gaps.computeIfAbsent(row.required("host", row::text), host -> new LinkedHashSet<>())
          .add(
              new HoursOrder.Gap(
                  row.required("meter", row::text),
                  Boundary.named(row.required("boundary", row::text)),
                  row.required("counter", row::truth),
                  row.required("since", row::total),
                  row.required("until", row::total),
                  requireNonNullElse(row.reading("start_value"), Double.NaN),
                  requireNonNullElse(row.reading("end_value"), Double.NaN)));
    }
  }

  private Set<String> texts(String query) {
    return database.rows(query, List.of()).rows().stream()
        .map(row -> String.valueOf(row.get(0)))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
