package dev.joulebook.warehouse.traffic;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.table.CohortOrder;
import dev.joulebook.model.table.Table;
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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the minutes of each service whose tasks some new files may have changed. */
final class StaleCohorts {
  private final PlanQueries queries;
  private final Catalog catalog;
  private final SortedMap<Long, Set<String>> stale = new TreeMap<>();
  private final SortedMap<Long, Long> rows = new TreeMap<>();

  StaleCohorts(Collection<TableFile> unsettled, PlanQueries queries) {
    this.queries = queries;
    catalog = queries.catalog();
    List<TableFile> fresh = CallFiles.among(unsettled);
    try {
      if (!fresh.isEmpty()) {
        for (Minutes minutes :
            Minutes.batches(
                queries.rowsByMinute(queries.numbered(Table.CALLS, fresh)),
                CohortPlanner.MOST_CALLS)) {
          byCalls(fresh, minutes);
        }
      }
      byVerdicts(Catalog.in(Table.SERVICE_VERDICTS, unsettled));
      byTerms(Catalog.in(Table.SERVICES, unsettled));
    } finally {
      queries.drop("_changed");
    }
  }

  /** The services of each minute, less those that keep their sums because a file is damaged. */
  SortedMap<Long, Set<String>> services() {
    return stale;
  }

  /** About how many calls each minute has. */
  SortedMap<Long, Long> rows() {
    return rows;
  }

  /** A new row may replace one that ended in another minute; a correction, one of any time. */
  private void byCalls(List<TableFile> fresh, Minutes minutes) {
    // Not kept as a table, since most questions about it need no ids.
    String given =
        "(SELECT service, id, task, ended_at, version FROM %s WHERE %s)"
            .formatted(
                queries.numbered(Table.CALLS, fresh),
                Sql.between(
                    "ended_at",
                    minutes.starts().first(),
                    minutes.starts().last() + CallSums.MINUTE_NANOS - 1));
    boolean corrects = queries.any("FROM %s WHERE version > 0".formatted(given));
    List<TableFile> others =
        new ArrayList<>(
            corrects
                ? CallFiles.all(catalog)
                : CallFiles.near(minutes, CallFiles.ID_REACH_NANOS, catalog));
    others.removeAll(new HashSet<>(fresh));
    queries.keep(
        "_changed",
        "SELECT service, id, task, ended_at, version FROM %s SEMI JOIN %s USING (service, id)"
            .formatted(queries.numbered(Table.CALLS, others), given));
    addWithTheirTasks("(FROM %s UNION ALL FROM _changed)".formatted(given));
  }

  private void byVerdicts(List<TableFile> fresh) {
    if (!fresh.isEmpty()) {
      String calls = queries.numbered(Table.CALLS, CallFiles.all(catalog));
      String verdicts = queries.numbered(Table.SERVICE_VERDICTS, fresh);
      queries.keep(
          "_changed",
          Stream.of("coalesce(task, id)", "response_id")
              .map(
                  name ->
                      "SELECT service, id, task, ended_at FROM %s WHERE %s IN (SELECT task FROM %s)"
                          .formatted(calls, name, verdicts))
              .collect(Collectors.joining(" UNION ALL ")));
      addWithTheirTasks("_changed");
    }
  }

  /** A new SLO reaches from its start on. */
  private void byTerms(List<TableFile> fresh) {
    if (!fresh.isEmpty()) {
      String changes =
          "(SELECT service, min(valid_from) AS since FROM %s GROUP BY service)"
              .formatted(queries.numbered(Table.SERVICES, fresh));
      long since = queries.number("SELECT epoch_ns(min(since)) FROM " + changes);
      List<TableFile> files =
          CallFiles.all(catalog).stream()
              .filter(file -> catalog.stats(file).latest() >= since)
              .toList();
      add(
          "(FROM %s JOIN %s USING (service) WHERE ended_at >= since)"
              .formatted(queries.numbered(Table.CALLS, files), changes));
    }
  }

  private void addWithTheirTasks(String changed) {
    Minutes minutes = Minutes.of(add(changed));
    if (!minutes.starts().isEmpty()) {
      List<TableFile> near = CallFiles.near(minutes, CohortOrder.TASK_REACH_NANOS, catalog);
      CallFiles.ofSameTasks(
              "service, ended_at", queries.numbered(Table.CALLS, near), changed, minutes, queries)
          .ifPresent(calls -> add("(" + calls + ")"));
    }
  }

  private Set<Long> add(String calls) {
    Map<Long, Long> counts = new HashMap<>();
    queries.each(
        "SELECT %s, service, count(*) FROM %s GROUP BY 1, 2"
            .formatted(PlanQueries.END_MINUTE, calls),
        row -> {
          long minute = PlanQueries.number(row, 0);
          String service = PlanQueries.text(row, 1);
          Set<String> due = stale.computeIfAbsent(minute, unused -> new HashSet<>());
          if (catalog.setAsideFiles().stream()
              .noneMatch(file -> file.holdsUpMinute(service, minute))) {
            due.add(service);
          }
          counts.merge(minute, PlanQueries.number(row, 2), Long::sum);
        });
    counts.forEach((minute, count) -> rows.merge(minute, count, Math::max));
    return counts.keySet();
  }
}
