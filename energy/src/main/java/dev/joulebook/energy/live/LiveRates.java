package dev.joulebook.energy.live;

import dev.joulebook.energy.meter.Devices;
import dev.joulebook.energy.meter.GpuOwnership;
import dev.joulebook.energy.meter.Meter;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.Signal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One run's last few windows, joined with the power of its hosts. */
public record LiveRates(List<Window> recent) {
  public static final LiveRates NONE = new LiveRates(List.of());

  /** A request's tokens all count when it ends, so one window alone would be jumpy. */
  static final int WINDOWS_IN_A_RATE = 6;

  /** By boundary, the watts at the run's meters, and those of them that are the run's alone. */
  public record Window(long tokens, Map<String, Double> watts, Map<String, Double> ownWatts) {}

  /** Call it once for every window, in order, with the gauges of the run's hosts. */
  public LiveRates after(LiveRun run, List<LiveMeters.Gauge> gauges) {
    Contract hardware = Contract.fromJson(run.hardware().contract());
    Map<String, List<LiveMeters.Gauge>> byHost = LiveMeters.byHost(gauges);
    List<String> hosts = hardware.list(ContractKey.HOSTS);
    List<LiveMeters.Gauge> seen =
        hosts.stream().flatMap(host -> byHost.getOrDefault(host, List.of()).stream()).toList();
    Devices devices = LiveMeters.devices(seen);
    List<LiveMeters.Gauge> all = LiveMeters.distinct(seen, devices);
    List<LiveMeters.Gauge> own =
        LiveMeters.distinct(
            seen.stream()
                .filter(
                    g ->
                        g.id().boundary() != Boundary.GPU
                            || GpuOwnership.claims(hardware, name -> Meter.isNamed(g.id(), name)))
                .toList(),
            devices);
    Map<String, Double> watts = LiveMeters.watts(own);
    // As in settling, a boundary needs a meter on every host.
    long machines = hosts.stream().map(devices::machine).distinct().count();
    watts
        .keySet()
        .removeIf(
            boundary ->
                at(boundary, all).map(g -> devices.machine(g.id().host())).distinct().count()
                    < machines);
    String gpu = Boundary.GPU.label();
    GpuOwnership gpus = new GpuOwnership(hardware, at(gpu, own).count(), at(gpu, all).count());
    if (!gpus.hasMeterForEachAccelerator()) {
      watts.remove(gpu);
    }
    Map<String, Double> ownWatts = new TreeMap<>(watts);
    if (gpus.sharesHosts()) {
      ownWatts.keySet().retainAll(Set.of(gpu));
    }
    return new LiveRates(
        Stream.concat(recent.stream(), Stream.of(new Window(run.windowTokens(), watts, ownWatts)))
            .skip(Math.max(0, recent.size() + 1 - WINDOWS_IN_A_RATE))
            .toList());
  }

  /** As of the last window. */
  public LiveSnapshot.Run figures(Signal.Load total) {
    Window last = recent.get(recent.size() - 1);
    double tokens = recent.stream().mapToDouble(Window::tokens).sum();
    return new LiveSnapshot.Run(
        total.run(),
        byStatus(total),
        tokens / (recent.size() * LiveBoard.WINDOW_MS / 1e3),
        total.ttft(),
        total.tpot(),
        total.e2e(),
        last.watts(),
        joulesPerToken(last.ownWatts().keySet()));
  }

  /** Over the recent windows that have both tokens' and power's side of the join. */
  private Map<String, Double> joulesPerToken(Set<String> boundaries) {
    Map<String, Double> ratios = new TreeMap<>();
    for (String boundary : boundaries) {
      double joules = 0;
      long tokens = 0;
      for (Window window : recent) {
        Double watts = window.ownWatts().get(boundary);
        joules += watts == null ? 0 : watts * LiveBoard.WINDOW_MS / 1e3;
        tokens += watts == null ? 0 : window.tokens();
      }
      if (tokens > 0) {
        ratios.put(boundary, joules / tokens);
      }
    }
    return ratios;
  }

  private static Map<String, Long> byStatus(Signal.Load total) {
    Map<String, Long> counts = new TreeMap<>();
    Status[] statuses = Status.values();
    for (int i = 0; i < statuses.length; i++) {
      counts.put(Words.label(statuses[i]), total.byStatus()[i]);
    }
    return counts;
  }

  private static Stream<LiveMeters.Gauge> at(String boundary, List<LiveMeters.Gauge> gauges) {
    return gauges.stream().filter(gauge -> gauge.id().boundary().label().equals(boundary));
  }
}
