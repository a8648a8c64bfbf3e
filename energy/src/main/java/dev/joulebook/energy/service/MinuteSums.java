package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.result.WorkOutcome;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One minute of a service's traffic, by tenant and outcome. */
final class MinuteSums {
  /** Up to this many latencies of a minute are kept exactly. */
  private static final int MOST_EXACT = 8192;

  /** Whose work it was, and what came of it. */
  record Key(String tenant, WorkOutcome outcome) implements Comparable<Key> {
    @Override
    public int compareTo(Key other) {
      int order = tenant.compareTo(other.tenant);
      return order != 0 ? order : outcome.compareTo(other.outcome);
    }
  }

  final LatencyTallies latencies = LatencyTallies.exactUpTo(MOST_EXACT);
  private Map<Key, Sums> parts = new HashMap<>();

  Sums of(String tenant, WorkOutcome outcome) {
    return parts.computeIfAbsent(new Key(tenant, outcome), unused -> new Sums());
  }

  void add(CallSums row) {
    if (row.tenant() == null || row.outcome() == null) {
      latencies.add(row.latencies());
    } else {
      of(row.tenant(), row.outcome()).add(row.attempts(), row.tasks(), row.inFlight());
    }
  }

  SortedMap<Key, Sums> parts() {
    return new TreeMap<>(parts);
  }

  /** Puts all but the largest tenants of these minutes together, as {@link ServiceHour#OTHER}. */
  static void keepLargestTenants(Collection<MinuteSums> minutes) {
    Map<String, CallSums.InFlight> sizes = new HashMap<>();
    minutes.forEach(
        minute ->
            minute.parts.forEach(
                (key, sums) -> sizes.merge(key.tenant(), sums.inFlight, CallSums.InFlight::plus)));
    sizes.remove(ServiceHour.OTHER);
    if (sizes.size() <= ServiceHour.MOST_TENANTS) {
      return;
    }
    // By fixed weights, so that declaring others does not change who is named.
    Set<String> kept =
        sizes.entrySet().stream()
            .sorted(
                Comparator.comparingDouble(
                        (Map.Entry<String, CallSums.InFlight> each) ->
                            -ServiceHour.Weights.ASSUMED.of(each.getValue()))
                    .thenComparing(Map.Entry::getKey))
            .limit(ServiceHour.MOST_TENANTS)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    for (MinuteSums minute : minutes) {
      Map<Key, Sums> all = minute.parts;
      minute.parts = new HashMap<>();
      all.forEach(
          (key, sums) ->
              minute
                  .of(kept.contains(key.tenant()) ? key.tenant() : ServiceHour.OTHER, key.outcome())
                  .add(sums));
    }
  }
}
