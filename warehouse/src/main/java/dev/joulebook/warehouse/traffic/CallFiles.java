package dev.joulebook.warehouse.traffic;

import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.table.CohortOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The two tables of calls, those that were sent and those that were made from spans, as one. */
public final class CallFiles {
  /** An id that comes again after longer than this, without a higher version, is another call's. */
  static final long ID_REACH_NANOS = HostHour.NANOS;

  /**
   * Of the rows with one service and id, keeps those that stand. The {@code calls} view uses it
   * too.
   */
  public static final String STANDING =
      """
      QUALIFY version = max(version) OVER (PARTITION BY service, id)
        AND revision = max(revision) OVER (PARTITION BY service, id, version)
        AND coalesce(lead(epoch_ns(ended_at)) OVER (PARTITION BY service, id, version, revision
          ORDER BY ended_at, fingerprint) > epoch_ns(ended_at) + %d, true)"""
          .formatted(ID_REACH_NANOS);

  private CallFiles() {}

  static List<TableFile> all(Catalog catalog) {
    return among(catalog.files());
  }

  static List<TableFile> among(Collection<TableFile> files) {
    return files.stream()
        .filter(file -> file.isIn(Table.CALLS) || file.isIn(Table.TRACED_CALLS))
        .toList();
  }

  static List<TableFile> near(Minutes minutes, long reach, Catalog catalog) {
    return minutes.near(catalog, reach, Table.CALLS, Table.TRACED_CALLS);
  }

  /** Whether any of these calls names a task that may reach into the minutes. */
  static boolean namesTasks(String calls, Minutes minutes, PlanQueries queries) {
    return queries.any(
        "FROM %s WHERE task IS NOT NULL AND %s"
            .formatted(calls, minutes.reaches("ended_at", CohortOrder.TASK_REACH_NANOS)));
  }

  /**
   * A query for the calls that share a task with a row of {@code given}; empty if no near call
   * names a task. One without a task is the task that its id names, but ids are read only if some
   * given row names a task.
   */
  static Optional<String> ofSameTasks(
      String columns, String calls, String given, Minutes minutes, PlanQueries queries) {
    String query =
        "SELECT %s FROM %s AS call SEMI JOIN (SELECT service, %s AS name FROM %s) AS own ON own.service = call.service AND own.name = call.%s WHERE %s AND %s";
    String near = minutes.reaches("ended_at", CohortOrder.TASK_REACH_NANOS);
    if (!namesTasks(calls, minutes, queries)) {
      return Optional.empty();
    }
    String named =
        query.formatted(
            columns, calls, "coalesce(task, id)", given, "task", "task IS NOT NULL", near);
    return Optional.of(
        queries.any("FROM %s WHERE task IS NOT NULL".formatted(given))
            ? named
                + " UNION ALL "
                + query.formatted(columns, calls, "task", given, "id", "task IS NULL", near)
            : named);
  }
}
