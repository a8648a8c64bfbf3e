package dev.joulebook.warehouse;

import dev.joulebook.model.table.Table;
import java.util.Collection;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The runs whose results some new files may have made stale, by what came.
 *
 * @param byFacts a contract, end, verdict or flag came
 */
public record Touched(Set<String> byRequests, Set<String> byFacts, Set<String> byPower) {
  public static Touched by(Collection<TableFile> files, Database database) {
    StoredRuns stored = new StoredRuns(database);
    String runsIn = "SELECT DISTINCT run FROM ";
    return new Touched(
        stored.texts(runsIn + database.scan(Table.REQUESTS, files)),
        stored.texts(runsIn + database.scan(Table.RUN_EVENTS, files)),
        Catalog.in(Table.POWER, files).isEmpty()
            ? Set.of()
            : stored.texts(
                """
                SELECT DISTINCT run
                FROM (SELECT run, unnest(power_reach.hosts) AS host, power_reach.since, power_reach.until
                      FROM _newest)
                JOIN (SELECT host, min(sampled_at) AS earliest, max(sampled_at) AS latest
                      FROM %s GROUP BY host, filename) USING (host)
                WHERE earliest <= until AND latest >= since
                """
                    .formatted(database.scan(Table.POWER, files))));
  }

  public SortedSet<String> all() {
    SortedSet<String> all = new TreeSet<>(byRequests);
    all.addAll(byFacts);
    all.addAll(byPower);
    return all;
  }
}
