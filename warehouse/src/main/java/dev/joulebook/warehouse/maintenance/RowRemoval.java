package dev.joulebook.warehouse.maintenance;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Takes rows out of the archive. Each method writes into a scratch folder, and returns the files
 * that it replaces.
 */
public final class RowRemoval {
  private final Database database;
  private final FileRewriter rewrite;

  public RowRemoval(Database database, Path scratch) {
    this.database = database;
    rewrite = new FileRewriter(database, scratch);
  }

  /** The rows that {@link Deletion#covers} names, and the results of runs that go altogether. */
  public List<TableFile> of(List<Deletion> deletions) throws IOException {
    List<String> runs = Deletion.subjects(deletions, Deletion.Scope.RUN);
    String whole = Sql.in("run", runs);
    String imported = Sql.in("run", Deletion.subjects(deletions, Deletion.Scope.IMPORT));
    StringJoiner readings = new StringJoiner(" OR ");
    readings.add(Sql.in("host", runs.stream().map(Contract::privateHost).toList()));
    for (Deletion each : deletions) {
      if (each.scope() == Deletion.Scope.READINGS) {
        readings.add(
            "(host = %s AND meter = %s AND boundary = '%s' AND %s)"
                .formatted(
                    Sql.literal(each.subject()),
                    Sql.literal(requireNonNull(each.meter())),
                    requireNonNull(each.boundary()).label(),
                    Sql.between(
                        "sampled_at", requireNonNull(each.since()), requireNonNull(each.until()))));
      }
    }
    List<String> subjects = deletions.stream().map(Deletion::subject).toList();
    List<String> hosts =
        Stream.concat(subjects.stream(), runs.stream().map(Contract::privateHost)).toList();
    List<TableFile> replaced = new ArrayList<>(without(Table.POWER, hosts, readings.toString()));
    replaced.addAll(without(Table.REQUESTS, subjects, whole + " OR " + imported));
    replaced.addAll(
        without(
            Table.RUN_EVENTS,
            subjects,
            """
            %s OR (%s AND if(type = 'run', version = 0 AND (event ->> 'override') IS NULL, type NOT IN ('verdict', 'frozen')))
            """
                .formatted(whole, imported)));
    for (Table table : List.of(Table.REJECTS, Table.RESULTS, Table.REQUEST_SHARES)) {
      replaced.addAll(without(table, runs, whole));
    }
    return replaced;
  }

  /**
   * The readings and requests that a plan gives up. Each result that rests on them becomes an
   * event, so that the archive still holds all that results need.
   */
  public List<TableFile> of(RetentionPlan plan) throws IOException {
    rewrite.write(
        Table.RUN_EVENTS,
        """
        SELECT run, 'frozen' AS type, 0 AS version, json_object('type', 'frozen', 'run', run, 'result', to_json(result)::VARCHAR)::VARCHAR AS event
        FROM _newest AS result WHERE %s
        """
            .formatted(Sql.in("run", plan.frozenRuns())),
        2048);
    List<TableFile> replaced = new ArrayList<>();
    for (TableFile file :
        database.catalog().files(Table.POWER, LocalDate.EPOCH, plan.firstKept().minusDays(1))) {
      SortedSet<LocalDate> days = Catalog.daysOf(List.of(file));
      if (days.removeIf(plan::prunes)) {
        replaced.add(file);
        if (!days.isEmpty()) {
          rewrite.join(
              List.of(file),
              "WHERE "
                  + Sql.in(
                      "sampled_at::DATE::VARCHAR", days.stream().map(String::valueOf).toList()));
        }
      }
    }
    String ended = Sql.in("run", plan.endedRuns());
    replaced.addAll(without(Table.REQUESTS, plan.endedRuns(), ended));
    replaced.addAll(without(Table.REQUEST_SHARES, plan.endedRuns(), ended));
    return replaced;
  }

  /** Only rows of these runs or hosts can meet the condition. */
  private List<TableFile> without(Table table, Collection<String> keys, String condition)
      throws IOException {
    Set<String> having =
        new StoredRuns(database)
            .texts(
                "SELECT DISTINCT filename FROM %s WHERE %s"
                    .formatted(database.scanFor(table, keys), condition));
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
