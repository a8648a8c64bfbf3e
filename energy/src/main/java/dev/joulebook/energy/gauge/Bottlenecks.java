package dev.joulebook.energy.gauge;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.result.OperatingPoint;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Flags the limits that a run's gauges show, each for the server or GPU that was worst off. */
public final class Bottlenecks {
  /** Servers stop admitting requests a little before the last block is taken. */
  private static final double FULL_CACHE = 0.95;

  private static final double LEAST_TIME_FULL = 0.1;
  private static final double LEAST_PREEMPTED = 0.01;
  private static final double LEAST_MEAN_WAITING = 0.5;

  /** One burst can lift the mean, and is no queue. */
  private static final double LEAST_TIME_QUEUEING = 0.25;

  private static final double LEAST_TIME_THROTTLED = 0.1;

  private Bottlenecks() {}

  public static void flag(RunGauges gauges, OperatingPoint point, Flags flags) {
    flagCache(gauges, flags);
    flagPreemptions(gauges, point, flags);
    flagQueue(gauges, flags);
    flagThrottling(gauges, flags);
  }

  private static void flagCache(RunGauges gauges, Flags flags) {
    ToDoubleFunction<GaugeSeries> full = cache -> cache.shareOfTime(usage -> usage >= FULL_CACHE);
    gauges.named(Gauge.KV_CACHE_USAGE).stream()
        .filter(cache -> full.applyAsDouble(cache) >= LEAST_TIME_FULL)
        .max(Comparator.comparingDouble(full))
        .ifPresent(
            cache ->
                flags.raise(
                    FlagReason.CACHE_FULL,
                    cache.source(),
                    FULL_CACHE,
                    full.applyAsDouble(cache),
                    cache.mean()));
  }

  /** A cache can fill and be emptied by preemptions between two readings. */
  private static void flagPreemptions(RunGauges gauges, OperatingPoint point, Flags flags) {
    ToDoubleFunction<GaugeSeries> count = rate -> rate.mean() * Times.seconds(rate.coveredNanos());
    double least = Math.max(1, LEAST_PREEMPTED * requireNonNullElse(point.attempts(), 0L));
    gauges.named(Gauge.PREEMPTIONS).stream()
        .filter(rate -> count.applyAsDouble(rate) >= least)
        .max(Comparator.comparingDouble(count))
        .ifPresent(
            rate ->
                flags.raise(
                    FlagReason.REQUESTS_PREEMPTED,
                    rate.source(),
                    Math.round(count.applyAsDouble(rate))));
  }

  private static void flagQueue(RunGauges gauges, Flags flags) {
    ToDoubleFunction<GaugeSeries> queueing = queue -> queue.shareOfTime(waiting -> waiting > 0);
    gauges.named(Gauge.REQUESTS_WAITING).stream()
        .filter(
            queue ->
                queue.mean() >= LEAST_MEAN_WAITING
                    && queueing.applyAsDouble(queue) >= LEAST_TIME_QUEUEING)
        .max(Comparator.comparingDouble(GaugeSeries::mean))
        .ifPresent(
            queue ->
                flags.raise(
                    FlagReason.REQUESTS_QUEUED,
                    queue.source(),
                    queueing.applyAsDouble(queue),
                    queue.mean(),
                    queue.max(),
                    gauges
                        .beside(queue, Gauge.REQUESTS_RUNNING)
                        .map(running -> Phrase.WHILE_RUNNING.of(running.max()))
                        .orElse(Phrase.NOTHING.of())));
  }

  private static void flagThrottling(RunGauges gauges, Flags flags) {
    List<GaugeSeries> all = gauges.named(Gauge.THROTTLED);
    List<GaugeSeries> throttled =
        all.stream().filter(gpu -> gpu.mean() >= LEAST_TIME_THROTTLED).toList();
    throttled.stream()
        .max(Comparator.comparingDouble(GaugeSeries::mean))
        .ifPresent(
            gpu ->
                flags.raise(
                    FlagReason.CLOCKS_HELD_DOWN,
                    throttled.size(),
                    all.size(),
                    gpu.source(),
                    gpu.mean(),
                    gauges
                        .beside(gpu, Gauge.SM_CLOCK_MHZ)
                        .map(clock -> Phrase.CLOCK_FELL.of(clock.min()))
                        .orElse(Phrase.NOTHING.of()),
                    gauges
                        .beside(gpu, Gauge.TEMPERATURE_C)
                        .map(heat -> Phrase.AS_HOT_AS.of(heat.max()))
                        .orElse(Phrase.NOTHING.of())));
  }
}
