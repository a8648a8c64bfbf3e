package dev.joulebook.energy.ledger;

import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.result.HostHour;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The stored inputs of an order, in any order and with all versions. More than is asked for may
 * come.
 */
public interface LedgerArchive {
  void hostHours(Set<String> hosts, long since, long until, Consumer<HostHour> visitor);

  /** The holds that overlap the span, and any correction of them. */
  void holds(Set<String> hosts, long since, long until, Consumer<Hold> visitor);

  void gauges(Set<String> hosts, long since, long until, Consumer<Gauge> visitor);
}
