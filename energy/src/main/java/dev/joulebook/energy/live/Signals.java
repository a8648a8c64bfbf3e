package dev.joulebook.energy.live;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.meter.PowerRange;
import dev.joulebook.energy.workload.Latencies;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Readings;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.live.LatencyCounts;
import dev.joulebook.model.live.LiveCall;
import dev.joulebook.model.live.Signal;
import java.util.List;
import java.util.Optional;

/** Turns events into signals for the live job. */
public final class Signals {
  /** An event further than this from its arrival is a backfill, or comes from a wrong clock. */
  private static final long OLDEST_MS = 60_000;

  private static final long NEWEST_MS = 10_000;

  private Signals() {}

  /** Empty for an event that says nothing about the present. */
  public static Optional<Signal> of(Event event, long arrivedMs) {
    if (event instanceof RunDeclaration declaration) {
      Signal.Hardware hardware = Signal.Hardware.of(declaration.run(), declaration.contract());
      return Optional.of(Signal.of(hardware, arrivedMs));
    }
    if (event instanceof Request request
        && request.phase() == Phase.MEASURE
        && isCurrent(request.endedAt(), arrivedMs)) {
      return Optional.of(load(request));
    }
    if (event instanceof PowerSample sample && isCurrent(sample.sampledAt(), arrivedMs)) {
      return Optional.of(power(sample));
    }
    if (event instanceof Call call) {
      return call(LiveCall.of(call), arrivedMs);
    }
    if (event instanceof Span span) {
      return call(LiveCall.of(span), arrivedMs);
    }
    return Optional.empty();
  }

  private static Optional<Signal> call(LiveCall call, long arrivedMs) {
    long ageMs = arrivedMs - call.endedAt() / Times.MILLISECOND;
    return ageMs <= CallWindow.OLDEST_MS && ageMs >= -NEWEST_MS
        ? Optional.of(Signal.of(call, arrivedMs))
        : Optional.empty();
  }

  private static boolean isCurrent(long nanos, long arrivedMs) {
    long ageMs = arrivedMs - nanos / Times.MILLISECOND;
    return ageMs <= OLDEST_MS && ageMs >= -NEWEST_MS;
  }

  private static Signal load(Request request) {
    long[] byStatus = new long[Status.values().length];
    byStatus[List.of(Status.values()).indexOf(request.status())] = 1;
    boolean ok = request.isOk();
    Signal.Load load =
        new Signal.Load(
            request.run(),
            byStatus,
            ok ? requireNonNullElse(request.outputTokens(), 0) : 0,
            LatencyCounts.of(ok ? Ratios.per(Latencies.ttftNanos(request), 1e9) : null),
            LatencyCounts.of(ok ? Ratios.per(Latencies.tpotNanos(request), 1e9) : null),
            LatencyCounts.of(ok ? Times.seconds(request.endedAt() - request.sentAt()) : null));
    return new Signal(
        "run\0" + request.run(), request.endedAt() / Times.MILLISECOND, load, null, null);
  }

  private static Signal power(PowerSample sample) {
    long atMs = sample.sampledAt() / Times.MILLISECOND;
    Double valid = Readings.valid(sample.watts());
    Double watts =
        valid == null || valid > PowerRange.of(sample.boundary()).mostWatts() ? null : valid;
    Signal.Power power =
        new Signal.Power(
            sample.host(),
            sample.meter(),
            sample.boundary(),
            requireNonNullElse(watts, 0.0),
            watts == null ? 0 : 1,
            Readings.valid(sample.joulesTotal()),
            atMs,
            sample.gpuIndex());
    String key =
        String.join(
            "\0",
            "meter",
            sample.host(),
            sample.boundary().name(),
            sample.meter(),
            String.valueOf(sample.source()));
    return new Signal(key, atMs, null, power, null);
  }
}
