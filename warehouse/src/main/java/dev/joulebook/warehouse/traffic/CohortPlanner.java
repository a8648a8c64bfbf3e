package dev.joulebook.warehouse.traffic;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.ServiceVerdict;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.table.CohortOrder;
import dev.joulebook.model.table.RowSelection;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.EventViews;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Writes the orders for the minutes whose tasks have changed. It reads only the columns that
 * identify calls, and names each call once, by its position in a file.
 */
public final class CohortPlanner {
  static final long MOST_CALLS = 1_000_000;

  /** A task that ended this soon after retention's edge may have lost calls. */
  private static final long PRUNED_REACH_NANOS = HostHour.NANOS;

  private static final String KEYS =
      "file_index, file_row_number, service, id, task, response_id, ended_at, version, revision, repeated, fingerprint";

  private final PlanQueries queries;
  private final Catalog catalog;
  private final Collection<TableFile> unsettled;

  public CohortPlanner(Collection<TableFile> unsettled, Database database) {
    this.unsettled = unsettled;
    queries = new PlanQueries(database);
    catalog = queries.catalog();
  }

  /** Each is planned when it is asked for, and has no minutes if retention has frozen them all. */
  public List<Supplier<CohortOrder>> orders() {
    StaleCohorts stale = new StaleCohorts(unsettled, queries);
    if (stale.rows().isEmpty()) {
      return List.of();
    }
    List<Service> services = queries.services();
    return Minutes.batches(stale.rows(), MOST_CALLS).stream()
        .<Supplier<CohortOrder>>map(minutes -> () -> order(minutes, stale.services(), services))
        .toList();
  }

  private CohortOrder order(Minutes minutes, Map<Long, Set<String>> stale, List<Service> services) {
    Map<String, Set<Long>> cohorts = new HashMap<>();
    minutes
        .starts()
        .forEach(
            minute ->
                requireNonNull(stale.get(minute))
                    .forEach(
                        service ->
                            cohorts
                                .computeIfAbsent(service, unused -> new HashSet<>())
                                .add(minute)));
    int revision = dropFrozen(minutes, cohorts) + 1;
    cohorts.values().removeIf(Set::isEmpty);
    // One list for every query, since rows are known by their file's place in it.
    List<TableFile> files =
        CallFiles.near(minutes, CohortOrder.TASK_REACH_NANOS + CallFiles.ID_REACH_NANOS, catalog);
    try {
      List<RowSelection> calls = cohorts.isEmpty() ? List.of() : calls(minutes, cohorts, files);
      return new CohortOrder(
          revision,
          catalog.sequence(),
          cohorts,
          services.stream().filter(each -> cohorts.containsKey(each.service())).toList(),
          calls,
          calls.isEmpty() ? List.of() : CohortSlices.of(calls, "_keys", files, queries));
    } finally {
      queries.drop("_cohorts", "_keys");
    }
  }

  /** A minute whose calls were pruned keeps its sums. Returns the highest stored revision. */
  private int dropFrozen(Minutes minutes, Map<String, Set<Long>> cohorts) {
    int[] revision = {0};
    queries.each(
        "SELECT service, epoch_ns(cohort), max(revision), min(sequence) FROM %s WHERE %s GROUP BY 1, 2"
            .formatted(
                queries.numbered(Table.CALL_SUMS, minutes.near(catalog, 0, Table.CALL_SUMS)),
                minutes.reaches("cohort", 0)),
        row -> {
          long minute = PlanQueries.number(row, 1);
          long sequence = PlanQueries.number(row, 3);
          revision[0] = Math.max(revision[0], (int) PlanQueries.number(row, 2));
          Set<Long> own = cohorts.get(PlanQueries.text(row, 0));
          if (own != null
              && (catalog.pruning().freezes(minute, sequence)
                  || catalog.pruning().freezes(minute - PRUNED_REACH_NANOS, sequence))) {
            own.remove(minute);
          }
        });
    return revision[0];
  }

  private List<RowSelection> calls(
      Minutes minutes, Map<String, Set<Long>> cohorts, List<TableFile> files) {
    queries.keep(
        "_cohorts",
        "SELECT service, unnest(minutes) AS minute FROM (VALUES %s) AS given(service, minutes)"
            .formatted(
                cohorts.entrySet().stream()
                    .map(
                        each ->
                            "(%s, %s::BIGINT[])"
                                .formatted(Sql.literal(each.getKey()), each.getValue()))
                    .collect(Collectors.joining(", "))));
    String calls = queries.numbered(Table.CALLS, files);
    queries.keep(
        "_keys",
        "SELECT %s FROM %s AS call SEMI JOIN _cohorts ON _cohorts.service = call.service AND minute = %s WHERE %s"
            .formatted(KEYS, calls, PlanQueries.END_MINUTE, minutes.reaches("ended_at", 0)));
    String unknown = "FROM (%s) ANTI JOIN _keys USING (file_index, file_row_number)";
    String ofTasks = CallFiles.ofSameTasks(KEYS, calls, "_keys", minutes, queries);
    long ended = queries.number("SELECT count(*) FROM _keys");
    queries.database().execute("INSERT INTO _keys " + unknown.formatted(ofTasks));
    boolean more = queries.number("SELECT count(*) FROM _keys") > ended;
    long reach = CallFiles.ID_REACH_NANOS + (more ? CohortOrder.TASK_REACH_NANOS : 0);
    List<TableFile> far = new ArrayList<>(CallFiles.all(catalog));
    far.removeAll(new HashSet<>(files));
    String rivals =
        "SELECT %1$s FROM %2$s SEMI JOIN _keys USING (service, id) WHERE %3$s UNION ALL SELECT %1$s FROM %2$s SEMI JOIN _keys USING (service, id) WHERE version > 0 AND NOT (%3$s)"
            .formatted(KEYS, calls, minutes.reaches("ended_at", reach));
    String query =
        """
        WITH rivals AS MATERIALIZED (
          %1$s
          UNION ALL SELECT %2$s FROM %3$s SEMI JOIN _keys USING (service, id) WHERE version > 0),
        every AS NOT MATERIALIZED (SELECT *, true AS own FROM _keys UNION ALL SELECT *, false FROM rivals),
        twice AS MATERIALIZED (SELECT hash(service, id) AS key FROM every GROUP BY 1 HAVING count(*) > 1),
        standing AS MATERIALIZED (
          SELECT file_index, file_row_number, service, coalesce(task, id) AS name, task IS NOT NULL AS named, response_id FROM (
            FROM every WHERE hash(service, id) NOT IN (FROM twice)
            UNION ALL FROM every WHERE hash(service, id) IN (FROM twice) %4$s)
          WHERE own AND NOT repeated),
        shared AS (
          SELECT service, name, true AS shared FROM standing WHERE name IN (SELECT name FROM standing WHERE named)
          GROUP BY service, name HAVING count(*) > 1),
        verdicts AS MATERIALIZED (%5$s)
        SELECT file_index, file_row_number, shared, least(of_task.passed, of_response.passed, of_any.passed) AS passed
        FROM standing LEFT JOIN shared USING (service, name)
        LEFT JOIN verdicts AS of_task ON of_task.service = standing.service AND of_task.task = name
        LEFT JOIN verdicts AS of_response ON of_response.service = standing.service AND of_response.task = response_id
        LEFT JOIN (FROM verdicts WHERE service = %6$s) AS of_any ON of_any.task = coalesce(response_id, name)
        """
            .formatted(
                unknown.formatted(rivals),
                KEYS,
                queries.numbered(Table.CALLS, Catalog.in(Table.CALLS, far)),
                CallFiles.STANDING,
                EventViews.latest(
                    ServiceVerdict.class, queries.database().scan(Table.SERVICE_VERDICTS)),
                Sql.literal(ServiceVerdict.ANY_SERVICE));
    return queries.select(files, query, List.of("passed", "NOT passed", "shared"));
  }
}
