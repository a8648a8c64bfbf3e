package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.ingest.holders.HoldTracker;
import dev.joulebook.ingest.holders.ScrapeGaps;
import dev.joulebook.ingest.holders.UtilizationMinutes;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.model.event.Event;
import java.util.List;
import java.util.function.Consumer;

/**
 * Publishes who holds one source's GPUs, and how busy they are: each minute, and at the end. The
 * end may come from another thread, while the source's own waits for an answer.
 */
final class GpuWatch {
  private final MeterSource source;
  private final HoldTracker holds;
  private final UtilizationMinutes utilization;
  private final GaugeMeans means;
  private final ScrapeGaps gaps = new ScrapeGaps();
  private long minute = Long.MIN_VALUE;

  GpuWatch(MeterSource source, Consumer<Event> events) {
    this.source = source;
    holds = new HoldTracker(source.host(), 0, Long.MAX_VALUE, events);
    utilization = new UtilizationMinutes(source.host(), events);
    means = new GaugeMeans(source.host(), events);
  }

  /** Call it after each reading of the source, on the thread that took it. */
  void look(long at) {
    // Outside the lock: a driver that hangs must not hold up a stop.
    Iterable<GpuState> gpus = source.gpus();
    List<GpuGauge> gauges = source.gauges();
    synchronized (this) {
      means.add(at, gauges);
      long gapLimitNanos = gaps.limitNanos(new long[] {at});
      for (GpuState gpu : gpus) {
        holds.see(gpu.gpu(), at, gpu.claims(), gapLimitNanos);
        if (gpu.utilization() != null) {
          utilization.add(gpu.gpu(), at, gpu.utilization());
        }
      }
      if (minute != at / UtilizationMinutes.MINUTE_NANOS) {
        minute = at / UtilizationMinutes.MINUTE_NANOS;
        holds.publishFinished(at);
        holds.publishAll();
        utilization.publishEndedBy(at);
      }
    }
  }

  synchronized void finish() {
    holds.publishAll();
    utilization.publishEndedBy(Long.MAX_VALUE);
    means.publish();
  }
}
