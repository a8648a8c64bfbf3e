package dev.joulebook.energy.common;

import dev.joulebook.energy.flags.FlagMessage;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Keeps one event per identity: the highest version, then the last in a fixed order. */
public final class Distinct<K, E> {
  // In order of arrival, which is mostly the order in time, and so is quickly sorted.
  private final Map<K, E> winners = new LinkedHashMap<>();
  private final Set<K> conflicts = new HashSet<>();
  private final Function<E, K> identity;
  private final Comparator<E> byVersion;
  private final Comparator<E> byContent;

  public Distinct(Function<E, K> identity, Comparator<E> byVersion, Comparator<E> byContent) {
    this.identity = identity;
    this.byVersion = byVersion;
    this.byContent = byContent;
  }

  public void add(E event) {
    K key = identity.apply(event);
    E held = winners.putIfAbsent(key, event);
    if (held == null) {
      return;
    }
    int version = byVersion.compare(event, held);
    int content = version == 0 ? byContent.compare(event, held) : 0;
    if (version > 0) {
      conflicts.remove(key);
    } else if (content != 0) {
      conflicts.add(key);
    }
    if (version > 0 || content > 0) {
      winners.put(key, event);
    }
  }

  public Map<K, E> winners() {
    return winners;
  }

  /** The identities whose highest version came in more than one form. */
  public Set<K> conflicts() {
    return conflicts;
  }

  public void flagConflicts(Phrase what, Flags flags) {
    if (!conflicts.isEmpty()) {
      flagConflict(what.of(), conflicts.stream().map(String::valueOf).sorted().toList(), flags);
    }
  }

  public static void flagConflict(FlagMessage what, List<String> which, Flags flags) {
    flags.raise(FlagReason.EVENTS_DISAGREE, what, which);
  }
}
