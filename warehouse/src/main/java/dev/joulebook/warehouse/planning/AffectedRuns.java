package dev.joulebook.warehouse.planning;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The runs whose results some new files may have made stale, by what came.
 *
 * @param byFacts a contract, end, verdict or flag came
 * @param byPower readings of meters or gauges came
 * @param events how many came for each run, where an end counts for the requests that it announces
 */
public record AffectedRuns(
    Set<String> byRequests, Set<String> byFacts, Set<String> byPower, Map<String, Long> events) {
  public static AffectedRuns by(Collection<TableFile> files, Database database) {
    Map<String, Long> requests = counts(Table.REQUESTS, "count(*)", files, database);
    Map<String, Long> facts =
        counts(
            Table.RUN_EVENTS,
            "count(*) + coalesce(max(least((event ->> 'requests')::BIGINT, 1000000)) FILTER (type = 'run_end'), 0)",
            files,
            database);
    Map<String, Long> events = new HashMap<>(requests);
    facts.forEach((run, count) -> events.merge(run, count, Long::sum));
    Set<String> byReadings = new TreeSet<>();
    byReadings.addAll(
        reached(Table.POWER, "power_reach.since", "power_reach.until", files, database));
    byReadings.addAll(
        reached(Table.GAUGES, "point.window_start", "point.window_end", files, database));
    return new AffectedRuns(requests.keySet(), facts.keySet(), byReadings, events);
  }

  /** The runs on whose hosts the table's new rows fall between two columns of their result. */
  private static Set<String> reached(
      Table table, String since, String until, Collection<TableFile> files, Database database) {
    return Catalog.in(table, files).isEmpty()
        ? Set.of()
        : new StoredRuns(database)
            .texts(
                """
                SELECT DISTINCT run
                FROM (SELECT run, unnest(power_reach.hosts) AS host, %s AS since, %s AS until FROM _newest)
                JOIN (SELECT host, min(sampled_at) AS earliest, max(sampled_at) AS latest
                      FROM %s GROUP BY host, filename) USING (host)
                WHERE earliest <= until AND latest >= since
                """
                    .formatted(since, until, database.scan(table, files)));
  }

  private static Map<String, Long> counts(
      Table table, String count, Collection<TableFile> files, Database database) {
    if (Catalog.in(table, files).isEmpty()) {
      return Map.of();
    }
    String rows = database.scan(table, files);
    Map<String, Long> counts = new HashMap<>();
    for (List<@Nullable Object> row :
        database
            .rows("SELECT run, %s FROM %s GROUP BY run".formatted(count, rows), List.of())
            .rows()) {
      counts.put((String) requireNonNull(row.get(0)), (Long) requireNonNull(row.get(1)));
    }
    return counts;
  }

  public SortedSet<String> all() {
    SortedSet<String> all = new TreeSet<>(byRequests);
    all.addAll(byFacts);
    all.addAll(byPower);
    return all;
  }
}
