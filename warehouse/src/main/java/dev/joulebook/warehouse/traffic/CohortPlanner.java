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
      "file_index, file_row_number, service, coalesce(task, id) AS name, task IS NOT NULL AS named, response_id, ended_at, repeated, hash(service, id) AS key";

  /** Some calls, and SQL for rows that include them. */
  private record Chosen(String among, List<RowSelection> calls) {}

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
      Chosen chosen =
          cohorts.isEmpty() ? new Chosen("", List.of()) : choose(minutes, cohorts, files);
      List<RowSelection> calls = chosen.calls();
      return new CohortOrder(
          revision,
          catalog.sequence(),
          cohorts,
          services.stream().filter(each -> cohorts.containsKey(each.service())).toList(),
          calls,
          calls.isEmpty() ? List.of() : CohortSlices.of(calls, chosen.among(), files, queries));
    } finally {
      queries.drop("_cohorts", "_keys", "_twice", "_superseded");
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

  private Chosen choose(Minutes minutes, Map<String, Set<Long>> cohorts, List<TableFile> files) {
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
    String keys =
        "(SELECT %s FROM %s AS call SEMI JOIN _cohorts ON _cohorts.service = call.service AND minute = %s WHERE %s)"
            .formatted(KEYS, calls, PlanQueries.END_MINUTE, minutes.reaches("ended_at", 0));
    return catalog.files(Table.SERVICE_VERDICTS).isEmpty()
            && !CallFiles.namesTasks(calls, minutes, queries)
        ? chooseLone(keys, minutes, files)
        : chooseWithTasks(keys, minutes, files);
  }

  /** Where no task or verdict can name a call, its id matters only if it came twice. */
  private Chosen chooseLone(String keys, Minutes minutes, List<TableFile> files) {
    keepSuperseded(keys, minutes, CallFiles.ID_REACH_NANOS, files);
    return new Chosen(
        keys, queries.select(files, standing(keys), List.of("false", "false", "false")));
  }

  private Chosen chooseWithTasks(String keys, Minutes minutes, List<TableFile> files) {
    String calls = queries.numbered(Table.CALLS, files);
    queries.keep("_keys", keys);
    long ended = queries.number("SELECT count(*) FROM _keys");
    CallFiles.ofSameTasks(
            "call.*",
            calls,
            "(SELECT service, name AS id, if(named, name, NULL) AS task FROM _keys)",
            minutes,
            queries)
        .map(
            rows ->
                "INSERT INTO _keys SELECT %s FROM (%s) ANTI JOIN _keys USING (file_index, file_row_number)"
                    .formatted(KEYS, rows))
        .ifPresent(queries.database()::execute);
    boolean more = queries.number("SELECT count(*) FROM _keys") > ended;
    long reach = CallFiles.ID_REACH_NANOS + (more ? CohortOrder.TASK_REACH_NANOS : 0);
    String query =
        """
        WITH standing AS NOT MATERIALIZED (%s),
        shared AS (
          SELECT service, name, true AS shared FROM standing WHERE name IN (SELECT name FROM standing WHERE named)
          GROUP BY service, name HAVING count(*) > 1),
        verdicts AS MATERIALIZED (%s)
        SELECT file_index, file_row_number, shared, least(of_task.passed, of_response.passed, of_any.passed) AS passed
        FROM standing LEFT JOIN shared USING (service, name)
        LEFT JOIN verdicts AS of_task ON of_task.service = standing.service AND of_task.task = name
        LEFT JOIN verdicts AS of_response ON of_response.service = standing.service AND of_response.task = response_id
        LEFT JOIN (FROM verdicts WHERE service = %s) AS of_any ON of_any.task = coalesce(response_id, name)
        """
            .formatted(
                standing("_keys"),
                EventViews.latest(
                    ServiceVerdict.class, queries.database().scan(Table.SERVICE_VERDICTS)),
                Sql.literal(ServiceVerdict.ANY_SERVICE));
    keepSuperseded("_keys", minutes, reach, files);
    return new Chosen(
        "_keys", queries.select(files, query, List.of("passed", "NOT passed", "shared")));
  }

  private static String standing(String keys) {
    return "FROM %s ANTI JOIN _superseded USING (file_index, file_row_number) WHERE NOT repeated"
        .formatted(keys);
  }

  /**
   * Finds the rows that another of the same id replaces: a near one, or a correction of any time.
   * Hashes first tell which ids came twice, since few do.
   */
  private void keepSuperseded(String keys, Minutes minutes, long reach, List<TableFile> files) {
    String near = minutes.reaches("ended_at", reach);
    List<TableFile> far = new ArrayList<>(CallFiles.all(catalog));
    far.removeAll(new HashSet<>(files));
    String rivals =
        """
        (SELECT *, true AS listed FROM %1$s WHERE %2$s
         UNION ALL BY NAME SELECT *, true AS listed FROM %1$s WHERE version > 0 AND NOT (%2$s)
         UNION ALL BY NAME SELECT *, false AS listed FROM %3$s WHERE version > 0)"""
            .formatted(
                queries.numbered(Table.CALLS, files),
                near,
                queries.numbered(Table.CALLS, Catalog.in(Table.CALLS, far)));
    // The join bounds the memory, but doubles the work where most rivals are the order's own.
    boolean fewAreOwn = minutes.shareWithin(reach) < 0.5;
    queries.keep(
        "_twice",
        """
        SELECT key, min(ended_at) AS first, max(ended_at) AS last
        FROM (SELECT hash(service, id) AS key, ended_at FROM %s) %s
        GROUP BY key HAVING count(*) > 1"""
            .formatted(rivals, fewAreOwn ? "SEMI JOIN " + keys + " USING (key)" : ""));
    queries.keep(
        "_superseded",
        """
        WITH alike AS MATERIALIZED (
          SELECT file_index, file_row_number, listed, service, id, ended_at, version, revision, fingerprint FROM %s
          WHERE %s AND hash(service, id) IN (SELECT key FROM _twice))
        SELECT file_index, file_row_number FROM alike WHERE listed
        EXCEPT SELECT file_index, file_row_number FROM (FROM alike %s) WHERE listed"""
            .formatted(
                rivals,
                Sql.between(
                    "ended_at",
                    queries.number("SELECT epoch_ns(min(first)) FROM _twice"),
                    queries.number("SELECT epoch_ns(max(last)) FROM _twice")),
                CallFiles.STANDING));
  }
}
