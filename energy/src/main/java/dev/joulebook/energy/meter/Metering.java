package dev.joulebook.energy.meter;

import dev.joulebook.energy.PowerArchive;
import dev.joulebook.energy.common.Distinct;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.energy.workload.Placement;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.PowerReach;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The meters that saw a run's window, one per device.
 *
 * @param nearby every series with a reading near the window, whether or not it saw it
 */
public record Metering(
    List<Meter> meters, List<Meter.Id> nearby, Devices devices, PowerReach reach) {
  // The power_samples view breaks ties in this same order.
  private static final Comparator<PowerSample> BY_CONTENT =
      Comparator.comparing(PowerSample::watts, Comparator.nullsFirst(Double::compare))
          .thenComparing(PowerSample::joulesTotal, Comparator.nullsFirst(Double::compare))
          .thenComparing(PowerSample::clockSkewMs, Comparator.nullsFirst(Long::compare))
          .thenComparing(PowerSample::refreshS, Comparator.nullsFirst(Double::compare));

  /** The meters of a run's hosts over its window; null if it has no window in true time. */
  public static @Nullable Metering ofRun(
      String run,
      PowerArchive archive,
      Placement placement,
      Contract contract,
      Fingerprint digest,
      Flags flags) {
    Window window = placement.onWallClock();
    if (window == null && placement.seconds() != null) {
      flags.raise(FlagReason.START_UNKNOWN);
    }
    if (window == null || window.nanos() == 0) {
      return null;
    }
    List<String> named = contract.list(ContractKey.HOSTS);
    Set<String> hosts = new TreeSet<>(named);
    hosts.add(Contract.privateHost(run));
    Metering metering = read(archive, hosts, window, contract, digest, flags);
    if (metering.meters().isEmpty()) {
      Instant start = Times.instant(window.start());
      Instant end = Times.instant(window.end());
      if (named.isEmpty()) {
        flags.raise(FlagReason.NO_READING, start, end, run);
      } else {
        flags.raise(FlagReason.NO_READING_OF_HOSTS, named, start, end, run);
      }
    }
    return metering;
  }

  /** Adds to {@code digest} only the readings that matter, so others make no new revision. */
  public static Metering read(
      PowerArchive archive,
      Set<String> hosts,
      Window window,
      Contract contract,
      Fingerprint digest,
      Flags flags) {
    return read(archive, hosts, window, WindowKind.RUN, contract, digest, flags);
  }

  public static Metering readHour(
      PowerArchive archive, String host, Window hour, Fingerprint digest) {
    return read(archive, Set.of(host), hour, WindowKind.HOUR, Contract.EMPTY, digest, new Flags());
  }

  private static Metering read(
      PowerArchive archive,
      Set<String> hosts,
      Window window,
      WindowKind kind,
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

    List<MeterSource> seen = new ArrayList<>();
    List<Meter.Id> nearby = new ArrayList<>();
    long until = Long.MIN_VALUE;
    for (Map.Entry<Meter.Id, Distinct<Long, PowerSample>> source : sources.entrySet()) {
      Meter.Id id = source.getKey();
      List<PowerSample> samples = List.copyOf(new TreeMap<>(source.getValue().winners()).values());
      if (samples.get(0).sampledAt() > window.end()) {
        continue;
      }
      nearby.add(id);
      Meter meter = new Meter(id, samples, window, kind, contract);
      until = Math.max(until, meter.until().orElse(farthest));
      if (samples.get(samples.size() - 1).sampledAt() < window.start()) {
        continue;
      }
      meter.addTo(digest);
      flagConflicts(id, source.getValue().conflicts(), window, flags);
      seen.add(new MeterSource(meter, samples));
    }

    Devices devices = new Devices(nearby);
    Map<Devices.Key, List<MeterSource>> byDevice = new LinkedHashMap<>();
    for (MeterSource source : seen) {
      byDevice
          .computeIfAbsent(devices.key(source.meter().id()), key -> new ArrayList<>())
          .add(source);
    }
    devices.addTo(digest);
    List<Meter> meters = new ArrayList<>();
    for (List<MeterSource> ofOneDevice : byDevice.values()) {
      Meter meter = MeterSource.best(ofOneDevice);
      if (meter.figure().coverage() < 1 && MeterSource.mayBeJoined(ofOneDevice)) {
        Meter joined =
            new Meter(meter.id(), MeterSource.joined(ofOneDevice, window), window, kind, contract);
        until = Math.max(until, joined.until().orElse(farthest));
        joined.addTo(digest);
        meter = MeterSource.QUALITY.compare(joined, meter) > 0 ? joined : meter;
      }
      meters.add(meter);
    }
    until = nearby.isEmpty() ? farthest : until;
    digest.add(until);
    return new Metering(meters, nearby, devices, new PowerReach(List.copyOf(hosts), since, until));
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
      Distinct.flagConflict(Phrase.READINGS_OF.of(id.phrase()), inside, flags);
    }
  }
}
