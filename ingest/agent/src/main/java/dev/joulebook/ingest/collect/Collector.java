package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.ServerMetrics;
import dev.joulebook.ingest.meters.UsageCounters;
import dev.joulebook.ingest.spool.Relay;
import dev.joulebook.model.Times;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The agent: reads each source on a thread of its own, and relays the samples. */
public final class Collector implements Closeable {
  /** How long a stop waits for the readings that are under way. */
  private static final long LAST_READINGS_NANOS = Times.SECOND;

  private static final double GAUGE_INTERVAL_S = 5;

  private final Relay relay;
  private final List<Thread> pollers = new ArrayList<>();
  private final List<GpuWatch> watches = new ArrayList<>();

  /** Starts at once, and closes the relay with itself. */
  public Collector(
      List<MeterSource> sources,
      List<UsageCounters> servers,
      Relay relay,
      Clock clock,
      Consumer<String> notes) {
    this.relay = relay;
    for (MeterSource source : sources) {
      GpuWatch watch = new GpuWatch(source, relay::offer);
      watches.add(watch);
      pollers.add(
          new Poller(
                  source,
                  () -> Times.nanos(clock.instant()),
                  relay::offer,
                  relay::clockSkewMs,
                  notes)
              .telling(watch::look)
              .start());
    }
    for (UsageCounters server : servers) {
      pollers.add(new UsagePoller(server, clock, relay::offer, notes).start());
    }
  }

  /** Also reads these servers' gauges. */
  public Collector reading(List<ServerMetrics> servers, Clock clock, Consumer<String> notes) {
    for (ServerMetrics server : servers) {
      pollers.add(
          GaugePoller.start(
              server,
              server.interval(GAUGE_INTERVAL_S),
              () -> Times.nanos(clock.instant()),
              relay::offer,
              notes));
    }
    return this;
  }

  @Override
  public void close() throws IOException {
    pollers.forEach(Thread::interrupt);
    long deadline = System.nanoTime() + LAST_READINGS_NANOS;
    Closeable lastHolds = () -> watches.forEach(GpuWatch::finish);
    try (relay;
        lastHolds) {
      for (Thread poller : pollers) {
        TimeUnit.NANOSECONDS.timedJoin(poller, deadline - System.nanoTime());
      }
    } catch (InterruptedException again) {
      Thread.currentThread().interrupt();
    }
  }
}
