package dev.joulebook.energy;

import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestGaps;
import dev.joulebook.model.event.RunFact;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A run's archived events, in any order and with any duplicates. */
public interface RunArchive extends PowerArchive {
  List<RunFact> facts();

  /** They need not have their chunk gaps. */
  void requests(Consumer<Request> visitor);

  /** Chunk gaps outweigh all else, so they are streamed in a pass of their own and never held. */
  void gaps(Consumer<RequestGaps> visitor);

  /** The gauges of these hosts in this span, edges included. */
  default void gauges(Set<String> hosts, long since, long until, Consumer<Gauge> visitor) {}
}
