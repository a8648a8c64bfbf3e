package dev.joulebook.energy.service;

import dev.joulebook.model.event.Call;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.table.CohortOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Judges and adds up the calls of one slice of an order, each of which is a task by itself. It
 * takes one cohort after another, so that the sums at hand fit the CPU's cache.
 */
public final class SliceCohorts {
  private record Graded(Call call, @Nullable Boolean verdict) {}

  private final CohortOrder order;

  /** By minute and service. Even one whose calls are gone is revised. */
  private final SortedMap<Long, Map<String, List<Graded>>> cohorts = new TreeMap<>();

  public SliceCohorts(CohortOrder order, CohortOrder.Slice slice) {
    this.order = order;
    order
        .cohorts()
        .forEach(
            (service, minutes) -> {
              for (long minute : minutes) {
                if (slice.contains(minute)) {
                  cohorts
                      .computeIfAbsent(minute, unused -> new HashMap<>())
                      .put(service, new ArrayList<>());
                }
              }
            });
  }

  /** Passes over a call of another slice. */
  public void add(Call call, @Nullable Boolean verdict) {
    Map<String, List<Graded>> minute = cohorts.get(CallSums.minuteOf(call.endedAt()));
    List<Graded> calls = minute == null ? null : minute.get(call.service());
    if (calls != null) {
      calls.add(new Graded(call, verdict));
    }
  }

  /** Gives the rows as they are stored, in order of time. */
  public void finish(Consumer<CallSums> rows) {
    ServiceTerms terms = new ServiceTerms(order.services());
    cohorts.forEach(
        (minute, services) ->
            new TreeMap<>(services)
                .forEach(
                    (service, calls) ->
                        addUp(service, minute, calls, terms)
                            .rows(order.revision(), order.sequence())
                            .forEach(rows)));
  }

  private static Cohort addUp(String service, long minute, List<Graded> calls, ServiceTerms terms) {
    Cohort cohort = new Cohort(service, minute);
    for (Graded each : calls) {
      cohort.add(
          TaskPiece.of(each.call), each.verdict, terms.judgeAt(service, each.call.endedAt()));
    }
    return cohort;
  }
}
