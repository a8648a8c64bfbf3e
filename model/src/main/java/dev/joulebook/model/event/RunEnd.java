package dev.joulebook.model.event;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/** Says how many distinct requests the run published. */
public record RunEnd(String run, long requests, int version) implements RunFact {
  /** The one that counts among a run's events. */
  public static Optional<RunEnd> among(Collection<? extends Event> events) {
    return Event.only(RunEnd.class, events).stream()
        .max(Comparator.comparingInt(RunEnd::version).thenComparingLong(RunEnd::requests));
  }
}
