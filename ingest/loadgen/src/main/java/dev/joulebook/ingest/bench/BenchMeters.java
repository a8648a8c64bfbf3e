package dev.joulebook.ingest.bench;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.collect.GaugePoller;
import dev.joulebook.ingest.collect.Poller;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.ingest.load.Loop;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.ServerMetrics;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads this host's meters, and the servers' gauges, for the length of an experiment. */
final class BenchMeters implements AutoCloseable {
  /** Agents on other hosts send once a second. */
  private static final long AGENT_MARGIN_MS = 2500;

  private static final long PATIENCE = 6 * Times.SECOND;

  private static final double GAUGE_INTERVAL_S = 0.5;

  private final List<MeterSource> sources;
  private final List<ServerMetrics> servers;
  private final Loop clock;
  private final Consumer<Event> events;
  private final Consumer<String> notes;
  private final List<Thread> threads = new ArrayList<>();
  private final Map<MeterSource, PowerSample> latest = new ConcurrentHashMap<>();

  BenchMeters(
      List<MeterSource> sources,
      List<ServerMetrics> servers,
      Loop clock,
      Consumer<Event> events,
      Consumer<String> notes) {
    this.sources = sources;
    this.servers = servers;
    this.clock = clock;
    this.events = events;
    this.notes = notes;
    for (MeterSource source : sources) {
      Consumer<PowerSample> samples =
          sample -> {
            latest.put(source, sample);
            // A source of its own: an agent's counter for the same meter may start from another
            // zero.
            events.accept(sample.through("bench " + source.label()));
          };
      threads.add(
          new Poller(source, clock::now, samples, () -> null, notes)
              .telling(at -> readGpus(source, at))
              .start());
    }
  }

  /** Reads the servers' gauges as this run's own, until the result is run. */
  Runnable watchServers(String run) {
    List<Thread> pollers =
        servers.stream()
            .map(
                server ->
                    GaugePoller.start(
                        server,
                        server.interval(GAUGE_INTERVAL_S),
                        clock::now,
                        gauge -> events.accept(gauge.onHost(Contract.privateHost(run))),
                        notes))
            .toList();
    return () -> pollers.forEach(Thread::interrupt);
  }

  private void readGpus(MeterSource source, long at) {
    source.gauges().forEach(gauge -> events.accept(gauge.at(source.host(), at)));
    for (GpuState gpu : source.gpus()) {
      if (gpu.utilization() != null) {
        events.accept(
            new Gauge(source.host(), gpu.gpu(), Gauge.GPU_UTILIZATION, at, gpu.utilization(), 0));
      }
    }
  }

  /**
   * Returns once every source has been read after now, so that no edge of a window is uncovered.
   */
  void awaitReadings(boolean agentsToo) throws InterruptedException {
    long edge = clock.now();
    Thread.sleep(agentsToo ? AGENT_MARGIN_MS : 0);
    for (MeterSource source : sources) {
      long deadline = edge + source.interval().toNanos() + PATIENCE;
      while (!isPast(latest.get(source), edge)
          && clock.now() < deadline + staleness(latest.get(source))) {
        Thread.sleep(20);
      }
    }
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }

  private static boolean isPast(@Nullable PowerSample sample, long edge) {
    return sample != null && sample.sampledAt() - staleness(sample) > edge;
  }

  private static long staleness(@Nullable PowerSample sample) {
    return sample == null
        ? 0
        : Math.round(Math.min(60, requireNonNullElse(sample.refreshS(), 0.0)) * 1e9);
  }
}
