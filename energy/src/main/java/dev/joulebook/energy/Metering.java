package dev.joulebook.energy;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.PowerReach;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The meters that saw a run's window, one per device.
 *
 * @param nearby every series with a reading near the window, whether or not it saw it
 */
record Metering(List<Meter> meters, List<Meter.Id> nearby, PowerReach reach) {
  private static final Pattern GPU_UUID =
      Pattern.compile("GPU-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  // The power_samples view breaks ties in this same order.
  private static final Comparator<PowerSample> BY_CONTENT =
      Comparator.comparing(PowerSample::watts, Comparator.nullsFirst(Double::compare))
          .thenComparing(PowerSample::joulesTotal, Comparator.nullsFirst(Double::compare))
          .thenComparing(PowerSample::clockSkewMs, Comparator.nullsFirst(Long::compare))
          .thenComparing(PowerSample::refreshS, Comparator.nullsFirst(Double::compare));

  private static final Comparator<Meter> BETTER_SOURCE =
      Comparator.comparing(Meter::isMeasured).thenComparingDouble(m -> m.figure().coverage());

  /** Adds to {@code digest} only the readings that matter, so others make no new revision. */
  static Metering read(
      PowerArchive archive,
      Set<String> hosts,
      Window window,
      Contract contract,
      Fingerprint digest,
      Flags flags) {
    long since = window.start() - PowerSample.REACH_NANOS;
    long farthest = window.end() + PowerSample.REACH_NANOS;
    SortedMap<Meter.Id, Distinct<Long, PowerSample>> sources = new TreeMap<>(Meter.Id.ORDER);
    archive.power(
        hosts,
        since,
        farthest,
        sample -> sources.computeIfAbsent(Meter.Id.of(sample), id -> distinct()).add(sample));

    Map<String, Meter> devices = new LinkedHashMap<>();
    List<Meter.Id> nearby = new ArrayList<>();
    long until = Long.MIN_VALUE;
    for (Map.Entry<Meter.Id, Distinct<Long, PowerSample>> source : sources.entrySet()) {
      Meter.Id id = source.getKey();
      List<PowerSample> samples = List.copyOf(new TreeMap<>(source.getValue().winners()).values());
      if (samples.get(0).sampledAt() > window.end()) {
        continue;
      }
      nearby.add(id);
      Series counter = Series.ofCounter(samples).around(window);
      Series watts = Series.ofWatts(samples).around(window);
      until = Math.max(until, lastThatMatters(List.of(counter, watts), window, farthest));
      if (samples.get(samples.size() - 1).sampledAt() < window.start()) {
        continue;
      }
      digest.add(id.toString()).add(id.source());
      counter.addTo(digest);
      watts.addTo(digest);
      flagConflicts(id, source.getValue().conflicts(), window, flags);
      devices.merge(
          device(id),
          new Meter(id, counter, watts, Timing.of(samples, window), window, contract),
          (held, other) -> BETTER_SOURCE.compare(other, held) > 0 ? other : held);
    }
    until = nearby.isEmpty() ? farthest : until;
    digest.add(until);
    return new Metering(
        List.copyOf(devices.values()), nearby, new PowerReach(List.copyOf(hosts), since, until));
  }

  private static long lastThatMatters(List<Series> quantities, Window window, long farthest) {
    return quantities.stream()
        .filter(series -> series.size() > 0 && series.times()[0] <= window.end())
        .mapToLong(
            series ->
                series.isClosedAt(window.end()) ? series.times()[series.size() - 1] : farthest)
        .max()
        .orElse(farthest);
  }

  static boolean isOneDevice(Meter.Id one, Meter.Id other) {
    return device(one).equals(device(other));
  }

  /** Two exporters of one GPU may each give their own host name; its UUID still tells. */
  private static String device(Meter.Id id) {
    return Json.write(
        List.of(id.boundary(), GPU_UUID.matcher(id.name()).matches() ? "" : id.host(), id.name()));
  }

  private static Distinct<Long, PowerSample> distinct() {
    return new Distinct<>(
        PowerSample::sampledAt, Comparator.comparingInt(PowerSample::version), BY_CONTENT);
  }

  private static void flagConflicts(Meter.Id id, Set<Long> instants, Window window, Flags flags) {
    List<String> inside =
        instants.stream()
            .filter(window::contains)
            .sorted()
            .map(instant -> Times.instant(instant).toString())
            .toList();
    if (!inside.isEmpty()) {
      Distinct.flagConflict("readings of the " + id, inside, flags);
    }
  }
}
