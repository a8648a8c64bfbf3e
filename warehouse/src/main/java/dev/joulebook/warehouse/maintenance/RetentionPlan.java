package dev.joulebook.warehouse.maintenance;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.result.PowerReach;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.planning.AffectedRuns;
import dev.joulebook.warehouse.planning.SettlementPlanner;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.SetAsideFile;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedSet;

/**
 * What retention may delete just now. It spares whatever still waits to be settled, and the days of
 * readings that this needs.
 *
 * @param frozenRuns those, not yet frozen, whose results rest on events from before the first day
 * @param endedRuns those that lose their requests
 * @param newestSequence of any host-hour, or minute of calls
 */
public record RetentionPlan(
    LocalDate firstKept,
    SortedSet<String> frozenRuns,
    SortedSet<String> endedRuns,
    Set<LocalDate> sparedDays,
    long newestSequence) {

  /** {@code underWay} are the runs of which more may come. */
  public static RetentionPlan of(LocalDate firstKept, Set<String> underWay, Database database) {
    Catalog catalog = database.catalog();
    StoredRuns stored = new StoredRuns(database);
    Set<String> waiting = new HashSet<>(underWay);
    waiting.addAll(AffectedRuns.by(catalog.unsettled(), database).all());
    waiting.addAll(stored.texts("SELECT run FROM _newest WHERE state = 'running'"));
    waiting.addAll(stored.setAside());

    SortedSet<LocalDate> spared =
        Catalog.daysOf(
            catalog.unsettled(Set.of(Table.POWER, Table.CALLS, Table.SPANS, Table.TRACED_CALLS)));
    catalog.staleHours().keySet().forEach(hour -> spared.add(Times.utcDay(hour)));
    catalog.setAsideHours().forEach(failure -> spared.add(Times.utcDay(failure.hour())));
    for (SetAsideFile damaged : catalog.setAsideFiles()) {
      spared.addAll(
          Catalog.daysOf(
              catalog.trafficAround(damaged).stream()
                  .filter(file -> file.table().holdsCalls())
                  .toList()));
    }
    SortedSet<LocalDate> metered = Catalog.daysOf(catalog.files(Table.POWER));
    SettlementPlanner planner = new SettlementPlanner(waiting, database);
    for (String run : waiting) {
      PowerReach reach = planner.reach(run);
      spared.addAll(
          metered.subSet(Times.utcDay(reach.since()), Times.utcDay(reach.until()).plusDays(1)));
    }

    SortedSet<String> frozen =
        stored.texts(
            """
            SELECT run FROM _newest
            WHERE (point.window_end < '%1$s' OR (len(meters) > 0 AND power_reach.since < '%1$s'))
              AND run NOT IN (SELECT run FROM _run_events WHERE type = 'frozen')
            """
                .formatted(firstKept));
    SortedSet<String> ended =
        stored.texts("SELECT run FROM _newest WHERE point.window_end < '%s'".formatted(firstKept));
    frozen.removeAll(waiting);
    ended.removeAll(waiting);
    Fields hours =
        database
            .query(
                "SELECT coalesce(max(sequence), 0) AS newest FROM (SELECT sequence FROM _host_hours UNION ALL SELECT sequence FROM _call_sums)")
            .named()
            .get(0);
    return new RetentionPlan(
        firstKept,
        frozen,
        ended,
        spared.headSet(firstKept),
        hours.required("newest", hours::total));
  }

  boolean prunes(LocalDate day) {
    return day.isBefore(firstKept) && !sparedDays.contains(day);
  }
}
