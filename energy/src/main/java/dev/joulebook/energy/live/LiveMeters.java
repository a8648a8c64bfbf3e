package dev.joulebook.energy.live;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.meter.Devices;
import dev.joulebook.energy.meter.Meter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the devices behind meters' sources and host names, and adds up their power. */
public final class LiveMeters {
  /** A slow meter's last value stands this long; after that the meter is silent. */
  static final long HOLD_MS = 60_000;

  /** A device through its best source; {@code watts} is null while it has no current value. */
  public record Gauge(
      Meter.Id id, @Nullable Double watts, long quietMs, @Nullable Integer gpuIndex) {}

  private LiveMeters() {}

  /** Every device of these sources. Of sources that are equally good, the first counts. */
  public static List<Gauge> gauges(Collection<LiveMeter> sources, long nowMs) {
    Map<Meter.Id, Gauge> devices = new LinkedHashMap<>();
    for (LiveMeter source : sources) {
      long quietMs = nowMs - source.validMs();
      Gauge gauge =
          new Gauge(
              source.id(), quietMs <= HOLD_MS ? source.watts() : null, quietMs, source.gpuIndex());
      devices.merge(source.id(), gauge, LiveMeters::better);
    }
    return List.copyOf(devices.values());
  }

  static SortedMap<String, List<Gauge>> byHost(List<Gauge> gauges) {
    return gauges.stream()
        .collect(
            Collectors.groupingBy(gauge -> gauge.id().host(), TreeMap::new, Collectors.toList()));
  }

  /** One gauge for each device, also where its machine has several host names. */
  static List<Gauge> distinct(List<Gauge> gauges, Devices devices) {
    Map<Devices.Key, Gauge> distinct = new LinkedHashMap<>();
    gauges.forEach(gauge -> distinct.merge(devices.key(gauge.id()), gauge, LiveMeters::better));
    return List.copyOf(distinct.values());
  }

  static Devices devices(List<Gauge> gauges) {
    return new Devices(gauges.stream().map(Gauge::id).toList());
  }

  /** A name that is no longer used still holds its last value for a while. */
  private static Gauge better(Gauge held, Gauge other) {
    if ((held.watts() == null) != (other.watts() == null)) {
      return held.watts() == null ? other : held;
    }
    return other.quietMs() + LiveBoard.WINDOW_MS < held.quietMs() ? other : held;
  }

  /** The sum at each boundary where every one of these meters has a value. */
  static Map<String, Double> watts(List<Gauge> gauges) {
    Map<String, Double> sums = new TreeMap<>();
    gauges.forEach(
        gauge ->
            sums.merge(
                gauge.id().boundary().label(),
                requireNonNullElse(gauge.watts(), Double.NaN),
                Double::sum));
    sums.values().removeIf(sum -> sum.isNaN());
    return sums;
  }
}
