package dev.joulebook.warehouse.maintenance;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Plans how rows are taken out of the archive. */
public final class RowRemoval {
  private final Database database;

  public RowRemoval(Database database) {
    this.database = database;
  }

  /** The rows that {@link Deletion#covers} names, and the results of runs that go altogether. */
  public Rewrite of(List<Deletion> deletions) {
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
    List<Rewrite> parts = new ArrayList<>();
    parts.add(without(Table.POWER, hosts, readings.toString()));
    List<String> own = runs.stream().map(Contract::privateHost).toList();
    parts.add(without(Table.GAUGES, own, Sql.in("host", own)));
    parts.add(without(Table.REQUESTS, subjects, whole + " OR " + imported));
    parts.add(
        without(
            Table.RUN_EVENTS,
            subjects,
            """
            %s OR (%s AND if(type = 'run', version = 0 AND (event ->> 'override') IS NULL, type NOT IN ('verdict', 'frozen')))
            """
                .formatted(whole, imported)));
    for (Table table : List.of(Table.REJECTS, Table.RESULTS, Table.REQUEST_SHARES)) {
      parts.add(without(table, runs, whole));
    }
    return Rewrite.all(parts);
  }

  /**
   * The readings, requests and calls that a plan gives up. Each result that rests on them becomes
   * an event in the scratch folder, so that the archive still holds all that results need.
   */
  public Rewrite of(RetentionPlan plan, Path scratch) throws IOException {
    new QueryFileWriter(database, scratch)
        .write(
            Table.RUN_EVENTS,
            """
        SELECT run, 'frozen' AS type, 0 AS version, json_object('type', 'frozen', 'run', run, 'result', to_json(result)::VARCHAR)::VARCHAR AS event
        FROM _newest AS result WHERE %s
        """
                .formatted(Sql.in("run", plan.frozenRuns())),
            2048);
    List<Rewrite> parts = new ArrayList<>();
    parts.addAll(pruned(Table.POWER, "sampled_at", plan));
    for (Table table : List.of(Table.CALLS, Table.SPANS, Table.TRACED_CALLS)) {
      parts.addAll(pruned(table, "ended_at", plan));
    }
    String ended = Sql.in("run", plan.endedRuns());
    parts.add(without(Table.REQUESTS, plan.endedRuns(), ended));
    parts.add(without(Table.REQUEST_SHARES, plan.endedRuns(), ended));
    return Rewrite.all(parts);
  }

  private List<Rewrite> pruned(Table table, String time, RetentionPlan plan) {
    List<Rewrite> parts = new ArrayList<>();
    for (TableFile file :
        database.catalog().files(table, LocalDate.EPOCH, plan.firstKept().minusDays(1))) {
      List<TableFile> alone = List.of(file);
      SortedSet<LocalDate> days = Catalog.daysOf(alone);
      if (!days.removeIf(plan::prunes)) {
        continue;
      }
      if (days.isEmpty()) {
        parts.add(new Rewrite(alone, List.of()));
        continue;
      }
      String keptDays =
          Sql.in(time + "::DATE::VARCHAR", days.stream().map(String::valueOf).toList());
      Map<TableFile, BitSet> pruned = RowPositions.find(alone, "WHERE NOT " + keptDays, database);
      boolean emptied = Rewrite.joining(alone, pruned, database.catalog()).orders().isEmpty();
      parts.add(Rewrite.writing(alone, emptied ? List.of() : alone, pruned, days));
    }
    return parts;
  }

  /** Only rows of these runs or hosts can meet the condition. */
  private Rewrite without(Table table, Collection<String> keys, String condition) {
    Map<TableFile, BitSet> rows =
        RowPositions.find(database.catalog().files(table, keys), "WHERE " + condition, database);
    return Rewrite.all(
        rows.keySet().stream()
            .map(file -> Rewrite.joining(List.of(file), rows, database.catalog()))
            .toList());
  }
}
