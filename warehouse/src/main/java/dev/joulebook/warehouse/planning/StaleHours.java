package dev.joulebook.warehouse.planning;

import static java.util.stream.Collectors.toSet;

import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Host-hours that may need a new result. In both maps the key is the hour's start in Unix
 * nanoseconds, or {@link LedgerLine#STANDING}, and an empty set stands for every host.
 *
 * @param hosts those whose ledger lines may have changed
 * @param metered those of them whose energy may have changed too
 */
public record StaleHours(SortedMap<Long, Set<String>> hosts, SortedMap<Long, Set<String>> metered) {
  public static StaleHours none() {
    return new StaleHours(new TreeMap<>(), new TreeMap<>());
  }

  /** Everything about every host, in each of these hours. */
  public static StaleHours whole(Collection<Long> hours) {
    StaleHours stale = none();
    hours.forEach(hour -> stale.add(hour, Set.of(), true));
    return stale;
  }

  public void add(long hour, Set<String> names, boolean energy) {
    merge(hosts, hour, names);
    if (energy && hour != LedgerLine.STANDING) {
      merge(metered, hour, names);
    }
  }

  public void add(StaleHours more) {
    more.hosts.forEach((hour, names) -> merge(hosts, hour, names));
    more.metered.forEach((hour, names) -> merge(metered, hour, names));
  }

  private static void merge(Map<Long, Set<String>> into, long hour, Set<String> names) {
    Set<String> held = into.get(hour);
    if (held == null || names.isEmpty()) {
      into.put(hour, new HashSet<>(names));
    } else if (!held.isEmpty()) {
      held.addAll(names);
    }
  }

  /** Removes and returns the hours that begin before an instant. */
  public StaleHours takeBefore(long instant) {
    StaleHours taken =
        new StaleHours(
            new TreeMap<>(hosts.headMap(instant)), new TreeMap<>(metered.headMap(instant)));
    hosts.headMap(instant).clear();
    metered.headMap(instant).clear();
    return taken;
  }

  /** The hours between two instants whose energy may have changed, and no others. */
  StaleHours meteredBetween(long since, long until) {
    return new StaleHours(metered.subMap(since, until), metered.subMap(since, until));
  }

  public boolean isEmpty() {
    return hosts.isEmpty();
  }

  public boolean has(String host, long hour) {
    Set<String> names = hosts.get(hour);
    return names != null && (names.isEmpty() || names.contains(host));
  }

  /** Those of some files that may hold any of its hosts. */
  List<TableFile> ofHosts(List<TableFile> files, Catalog catalog) {
    return hosts.values().stream().anyMatch(Set::isEmpty)
        ? files
        : catalog.holding(files, hosts.values().stream().flatMap(Set::stream).collect(toSet()));
  }
}
