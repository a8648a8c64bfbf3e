package dev.joulebook.energy.ledger;

import dev.joulebook.model.event.Host;
import dev.joulebook.model.result.LedgerLine.Split;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A host's GPUs while its holders do not change. The metered ones come first, then those that are
 * only named, and then those that are only counted.
 */
final class GpuSlots {
  private final GpuNames names;
  private final Map<String, Integer> unmetered = new HashMap<>();
  private final Split split;
  private final int size;
  private final double accelerators;

  /**
   * @param named by the holds and assignments in force
   * @param declared the host's number of GPUs, if something gives it
   * @param least how many GPUs the holders need, which counts only where nothing else tells
   */
  GpuSlots(GpuNames names, List<String> named, @Nullable Integer declared, int least) {
    this.names = names;
    int metered = names.meterCount();
    List<String> strangers = named.stream().filter(name -> names.meter(name) == null).toList();
    strangers.forEach(
        name -> unmetered.putIfAbsent(names.canonical(name), metered + unmetered.size()));
    boolean unmatched =
        metered > 0
            && !strangers.isEmpty()
            && (strangers.stream().anyMatch(names::mayBeMetered)
                || (declared != null && metered + unmetered.size() > declared));
    if (unmatched) {
      unmetered.clear();
      named.forEach(name -> unmetered.putIfAbsent(key(name), unmetered.size()));
    }
    if (metered == 0) {
      split = declared == null ? Split.GUESSED : Split.KNOWN;
    } else {
      split =
          unmatched ? Split.UNMATCHED : strangers.isEmpty() ? Split.KNOWN : Split.PARTLY_METERED;
    }
    int seen = unmatched ? Math.max(metered, unmetered.size()) : metered + unmetered.size();
    int wanted = declared != null ? declared : split == Split.GUESSED ? least : 0;
    size = Math.max(Math.max(1, seen), Math.min(wanted, Host.MOST_ACCELERATORS));
    accelerators = declared != null ? declared : unmatched ? metered : size;
  }

  private String key(String name) {
    Integer meter = names.meter(name);
    return meter == null ? names.canonical(name) : "meter\0" + meter;
  }

  int size() {
    return size;
  }

  Split split() {
    return split;
  }

  /** How many accelerators a slot is; under 1 where one has several meters. */
  double acceleratorsOfSlot() {
    return accelerators / size;
  }

  /** Whether the first slots are the meters, in their order. */
  boolean followMeters() {
    return split != Split.UNMATCHED && names.meterCount() > 0;
  }

  /** Null for a GPU that is neither metered nor named by a holder. */
  @Nullable Integer of(String name) {
    Integer meter = followMeters() ? names.meter(name) : null;
    return meter != null ? meter : unmetered.get(key(name));
  }

  /** The first slot that has no name. */
  int firstAnonymous() {
    return (followMeters() ? names.meterCount() : 0) + unmetered.size();
  }
}
