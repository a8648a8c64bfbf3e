package dev.joulebook.energy;

import dev.joulebook.model.event.PowerSample;
import java.util.Set;
import java.util.function.Consumer;

/** Archived readings, in any order and with any duplicates. */
@FunctionalInterface
public interface PowerArchive {
  /** The readings of these hosts in this span, edges included. */
  void power(Set<String> hosts, long since, long until, Consumer<PowerSample> visitor);
}
