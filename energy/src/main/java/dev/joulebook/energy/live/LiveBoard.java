package dev.joulebook.energy.live;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.joulebook.energy.meter.Devices;
import dev.joulebook.model.live.LiveSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Puts one window's runs and meters together, and adds up the fleet's power. */
public final class LiveBoard {
  public static final long WINDOW_MS = 5000;

  /** A flood of stray names has no hardware, and so cannot push out a service that has. */
  private static final Comparator<LiveSnapshot.Service> BEST_KNOWN_FIRST =
      Comparator.comparing((LiveSnapshot.Service each) -> each.watts().isEmpty())
          .thenComparing(each -> each.usefulTokensPerS() == null)
          .thenComparing(each -> each.outputTokensPerS() == null)
          .thenComparing(LiveSnapshot.Service::service);

  private LiveBoard() {}

  /** The order of the runs, and of the hosts, does not matter. */
  public static LiveSnapshot snapshot(
      long endMs,
      List<LiveSnapshot.Run> runs,
      List<LiveSnapshot.Service> services,
      List<LiveMeters.Gauge> meters) {
    SortedMap<String, List<LiveMeters.Gauge>> byHost = LiveMeters.byHost(meters);
    List<LiveSnapshot.Run> loads =
        runs.stream().sorted(Comparator.comparing(LiveSnapshot.Run::run)).toList();
    List<LiveSnapshot.Host> hosts = new ArrayList<>();
    Map<String, Double> fleet = new TreeMap<>();
    byHost.forEach(
        (host, gauges) -> hosts.add(new LiveSnapshot.Host(host, LiveMeters.watts(gauges))));
    List<LiveMeters.Gauge> named = byHost.values().stream().flatMap(List::stream).toList();
    Devices devices = LiveMeters.devices(named);
    List<LiveMeters.Gauge> all = LiveMeters.distinct(named, devices);
    all.stream()
        .collect(groupingBy(gauge -> devices.machine(gauge.id().host()), TreeMap::new, toList()))
        .values()
        .forEach(
            machine ->
                LiveMeters.watts(machine)
                    .forEach((boundary, watts) -> fleet.merge(boundary, watts, Double::sum)));
    List<LiveSnapshot.SilentMeter> silent =
        all.stream()
            .filter(gauge -> gauge.quietMs() > LiveMeters.HOLD_MS)
            .map(
                g ->
                    new LiveSnapshot.SilentMeter(
                        g.id().host(), g.id().name(), g.id().boundary().label(), g.quietMs() / 1e3))
            .toList();
    return new LiveSnapshot(
        endMs,
        first(loads, LiveSnapshot.MOST_RUNS),
        fleet,
        first(hosts, LiveSnapshot.MOST_HOSTS),
        all.size() - silent.size(),
        silent.size(),
        first(silent, LiveSnapshot.MOST_SILENT),
        Math.max(0, loads.size() - LiveSnapshot.MOST_RUNS)
            + Math.max(0, hosts.size() - LiveSnapshot.MOST_HOSTS)
            + Math.max(0, silent.size() - LiveSnapshot.MOST_SILENT)
            + Math.max(0, services.size() - LiveSnapshot.MOST_SERVICES),
        services.stream().sorted(BEST_KNOWN_FIRST).limit(LiveSnapshot.MOST_SERVICES).toList());
  }

  private static <T> List<T> first(List<T> items, int most) {
    return items.subList(0, Math.min(most, items.size()));
  }
}
