package dev.joulebook.model.event;

import java.util.Collection;
import java.util.List;

/** Something that a producer observed. Results are a function of the set of events alone. */
public sealed interface Event permits Request, PowerSample, RunFact, Reject, Barrier, FlatEvent {
  static <T extends Event> List<T> only(Class<T> type, Collection<? extends Event> events) {
    return events.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
