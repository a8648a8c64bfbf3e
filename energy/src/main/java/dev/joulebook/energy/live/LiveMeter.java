package dev.joulebook.energy.live;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.meter.Meter;
import dev.joulebook.energy.meter.PowerRange;
import dev.joulebook.model.live.Signal;
import org.jspecify.annotations.Nullable;

/**
 * The latest power of one meter through one source. It is forgotten an hour after it was last heard
 * of.
 *
 * @param validMs when it last gave a valid reading, or else was first heard of
 */
public record LiveMeter(
    Meter.Id id,
    LiveCounter counter,
    long heardMs,
    long validMs,
    @Nullable Double watts,
    @Nullable Integer gpuIndex) {
  private static final long FORGET_MS = 3_600_000;

  /** A meter before its first signal. */
  public static LiveMeter of(Signal first) {
    Signal.Power power = requireNonNull(first.power());
    Meter.Id id = new Meter.Id(power.boundary(), power.host(), power.meter(), null);
    return new LiveMeter(id, LiveCounter.UNREAD, first.atMs(), first.atMs(), null, null);
  }

  public LiveMeter after(Signal signal) {
    Signal.Power power = requireNonNull(signal.power());
    PowerRange range = PowerRange.of(power.boundary());
    Double read = power.wattsCount() == 0 ? null : power.wattsSum() / power.wattsCount();
    Integer index = power.gpuIndex() != null ? power.gpuIndex() : gpuIndex;
    Double joules = power.joules();
    LiveCounter next =
        joules == null
            ? counter
            : counter.after(new LiveCounter.Reading(joules, power.joulesAtMs()), range);
    Double counted = joules == null ? null : next.watts();
    if (counted != null
        && (read == null || (range.isTooLow(read) && counted > range.leastWatts()))) {
      read = counted;
    }
    if (read != null) {
      return new LiveMeter(id, next, signal.atMs(), signal.atMs(), read, index);
    }
    // Without a counter either, the collector itself says that the meter gave nothing.
    return new LiveMeter(id, next, signal.atMs(), validMs, joules == null ? null : watts, index);
  }

  public boolean isForgotten(long nowMs) {
    return nowMs - heardMs > FORGET_MS;
  }
}
