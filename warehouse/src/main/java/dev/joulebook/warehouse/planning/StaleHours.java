package dev.joulebook.warehouse.planning;

import dev.joulebook.model.Fields;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Host-hours that may need a new result.
 *
 * @param hosts by the hour's start in Unix nanoseconds; an empty set stands for every host
 */
public record StaleHours(SortedMap<Long, Set<String>> hosts) {
  private static final long QUARTER = PowerSample.REACH_NANOS;

  public static StaleHours none() {
    return new StaleHours(new TreeMap<>());
  }

  /** Every host, in each of these hours. */
  public static StaleHours whole(Collection<Long> hours) {
    StaleHours stale = none();
    hours.forEach(hour -> stale.hosts.put(hour, new HashSet<>()));
    return stale;
  }

  /**
   * The hours that these files' readings can reach, and that any revision of these runs has had in
   * its window.
   */
  public static StaleHours touchedBy(
      Collection<TableFile> files, Collection<String> runs, Database database) {
    List<String> touches = new ArrayList<>();
    if (!Catalog.in(Table.POWER, files).isEmpty()) {
      touches.add(
          """
          SELECT host, unnest([(quarter - 1) // 4, (quarter + 1) // 4]) AS hour
          FROM (SELECT DISTINCT host, epoch_ns(sampled_at) // %d AS quarter FROM %s)
          """
              .formatted(QUARTER, database.scan(Table.POWER, files)));
    }
    if (!runs.isEmpty()) {
      touches.add(
          """
          SELECT host, unnest(generate_series(since // %1$d, until // %1$d)) AS hour
          FROM (SELECT unnest(power_reach.hosts) AS host, epoch_ns(point.window_start) AS since, epoch_ns(point.window_end) AS until
                FROM %2$s WHERE len(meters) > 0 AND %3$s)
          """
              .formatted(
                  HostHour.NANOS, database.scanFor(Table.RESULTS, runs), Sql.in("run", runs)));
    }
    StaleHours stale = none();
    if (!touches.isEmpty()) {
      // One request from a clock that was reset makes a window of decades.
      List<Long> days =
          Catalog.daysOf(database.catalog().files(Table.POWER)).stream()
              .map(LocalDate::toEpochDay)
              .toList();
      String query =
          "SELECT hour, list(DISTINCT host) AS hosts FROM (%s) WHERE %s AND hour // 24 IN (SELECT unnest(%s::BIGINT[])) GROUP BY hour"
              .formatted(String.join(" UNION ALL ", touches), HourPlanner.OF_FLEET, days);
      for (Fields row : database.rows(query, List.of()).named()) {
        stale.hosts.put(
            row.required("hour", row::total) * HostHour.NANOS,
            new HashSet<>(row.required("hosts", row::list)));
      }
    }
    return stale;
  }

  public void add(StaleHours more) {
    more.hosts.forEach(
        (hour, names) ->
            hosts.merge(
                hour,
                new HashSet<>(names),
                (held, added) -> {
                  if (held.isEmpty() || added.isEmpty()) {
                    return new HashSet<>();
                  }
                  held.addAll(added);
                  return held;
                }));
  }

  /** Removes and returns the hours that begin before an instant. */
  public StaleHours takeBefore(long instant) {
    StaleHours taken = new StaleHours(new TreeMap<>(hosts.headMap(instant)));
    hosts.headMap(instant).clear();
    return taken;
  }

  public boolean isEmpty() {
    return hosts.isEmpty();
  }

  public boolean has(String host, long hour) {
    Set<String> names = hosts.get(hour);
    return names != null && (names.isEmpty() || names.contains(host));
  }
}
