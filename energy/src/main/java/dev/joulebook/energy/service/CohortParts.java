package dev.joulebook.energy.service;

import dev.joulebook.model.event.Call;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.table.CohortOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Judges some of an order's tasks, and adds them up into parts that a {@link Cohort} merges. */
public final class CohortParts {
  /** Bounds the memory, whatever the number of tenants and minutes. */
  private static final int MOST_CALLS_HELD = 100_000;

  private record Key(String service, long cohort) {}

  private final CohortOrder order;
  private final ServiceTerms terms;
  private final Map<Key, Cohort> cohorts = new HashMap<>();
  private int held;

  public CohortParts(CohortOrder order) {
    this.order = order;
    terms = new ServiceTerms(order.services());
  }

  /**
   * Adds the pieces of one task that end in the order's minutes. Each is judged by the SLO that was
   * in force at its end.
   */
  public void add(List<Call> task, @Nullable Boolean verdict, Consumer<CallSums> parts) {
    for (TaskPiece piece : TaskPiece.of(task)) {
      Call last = piece.last();
      long cohort = CallSums.minuteOf(last.endedAt());
      if (order.has(last.service(), cohort)) {
        at(last.service(), cohort)
            .add(piece, verdict, terms.judgeAt(last.service(), last.endedAt()));
        held += piece.calls().size();
      }
    }
    if (held >= MOST_CALLS_HELD) {
      flush(parts);
    }
  }

  /** Gives up what it holds. Call it after the last task. */
  public void flush(Consumer<CallSums> parts) {
    cohorts
        .values()
        .forEach(cohort -> cohort.parts(order.revision(), order.sequence()).forEach(parts));
    cohorts.clear();
    held = 0;
  }

  /** A part for each of the order's minutes, so that one whose calls are gone is revised too. */
  public void addEmpty(Consumer<CallSums> parts) {
    order
        .cohorts()
        .forEach(
            (service, minutes) ->
                minutes.forEach(
                    minute ->
                        new Cohort(service, minute)
                            .parts(order.revision(), order.sequence())
                            .forEach(parts)));
  }

  private Cohort at(String service, long minute) {
    return cohorts.computeIfAbsent(
        new Key(service, minute), key -> new Cohort(key.service(), key.cohort()));
  }
}
