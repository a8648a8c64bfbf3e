package dev.joulebook.warehouse;

import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.table.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;

/**
 * Takes rows out of the archive. Each method writes into a scratch folder, and returns the files
 * that it replaces.
 */
public final class Removal {
  private final Database database;
  private final Rewrite rewrite;

  public Removal(Database database, Path scratch) {
    this.database = database;
    rewrite = new Rewrite(database, scratch);
  }

  /** All of a run's events and results, and the readings that were its alone. */
  public List<TableFile> ofRun(String run) throws IOException {
    List<TableFile> replaced =
        new ArrayList<>(without(Table.POWER, "host = " + Sql.literal(Contract.privateHost(run))));
    for (Table table :
        List.of(
            Table.REQUESTS, Table.RUN_EVENTS, Table.REJECTS, Table.RESULTS, Table.REQUEST_SHARES)) {
      replaced.addAll(without(table, "run = " + Sql.literal(run)));
    }
    return replaced;
  }

  /** The runs, not yet frozen, whose results rest on events from before a day. */
  public static SortedSet<String> restingOn(LocalDate firstKept, Database database) {
    return new StoredRuns(database)
        .texts(
            """
        SELECT run FROM _newest
        WHERE (point.window_end < '%1$s' OR (len(meters) > 0 AND power_reach.since < '%1$s'))
          AND run NOT IN (SELECT run FROM _run_events WHERE type = 'frozen')
        """
                .formatted(firstKept));
  }

  /**
   * The readings from before a day, and the requests of the runs that ended before it. Each result
   * that rests on them becomes an event, so that the archive still holds all that results need.
   */
  public List<TableFile> before(LocalDate firstKept) throws IOException {
    rewrite.write(
        Table.RUN_EVENTS,
        """
        SELECT run, 'frozen' AS type, 0 AS version, json_object('type', 'frozen', 'run', run, 'result', to_json(result)::VARCHAR)::VARCHAR AS event
        FROM _newest AS result WHERE %s
        """
            .formatted(Sql.in("run", restingOn(firstKept, database))),
        2048);
    String ended =
        Sql.in(
            "run",
            new StoredRuns(database)
                .texts(
                    "SELECT run FROM _newest WHERE point.window_end < '%s'".formatted(firstKept)));
    List<TableFile> replaced =
        new ArrayList<>(
            database.catalog().files(Table.POWER, LocalDate.EPOCH, firstKept.minusDays(1)));
    for (TableFile file : replaced) {
      if (!file.lastDay().orElseThrow().isBefore(firstKept)) {
        rewrite.join(List.of(file), "WHERE sampled_at >= '%s'".formatted(firstKept));
      }
    }
    replaced.addAll(without(Table.REQUESTS, ended));
    replaced.addAll(without(Table.REQUEST_SHARES, ended));
    return replaced;
  }

  private List<TableFile> without(Table table, String condition) throws IOException {
    Set<String> having =
        new StoredRuns(database)
            .texts(
                "SELECT DISTINCT filename FROM %s WHERE %s"
                    .formatted(database.scan(table), condition));
    List<TableFile> files =
        database.catalog().files(table).stream()
            .filter(file -> having.contains(database.path(file)))
            .toList();
    for (TableFile file : files) {
      rewrite.join(List.of(file), "WHERE (" + condition + ") IS NOT true");
    }
    return files;
  }
}
