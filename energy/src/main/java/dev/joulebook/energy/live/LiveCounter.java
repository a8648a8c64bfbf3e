package dev.joulebook.energy.live;

import dev.joulebook.energy.meter.PowerRange;
import org.jspecify.annotations.Nullable;

/**
 * Turns a counter into watts as it is read, with no later reading to judge it by.
 *
 * @param beforeFall where it stood before it fell, until it is that high again
 * @param lastWatts its last rate, plausible or not
 * @param watts null where the last reading told no power, or none that is plausible
 */
public record LiveCounter(
    @Nullable Reading last,
    @Nullable Reading beforeFall,
    double lastWatts,
    @Nullable Double watts) {
  static final LiveCounter UNREAD = new LiveCounter(null, null, Double.NaN, null);

  /** The counter at one time. */
  public record Reading(double joules, long atMs) {
    double wattsSince(Reading earlier) {
      return (joules - earlier.joules) * 1e3 / (atMs - earlier.atMs);
    }
  }

  LiveCounter after(Reading reading, PowerRange range) {
    if (last == null) {
      return new LiveCounter(reading, beforeFall, lastWatts, null);
    }
    if (reading.joules == last.joules || reading.atMs <= last.atMs) {
      return new LiveCounter(last, beforeFall, lastWatts, null);
    }
    if (reading.joules < last.joules) {
      return new LiveCounter(reading, last, lastWatts, null);
    }
    double rate = reading.wattsSince(last);
    Reading fall = beforeFall;
    if (fall != null && reading.joules >= fall.joules) {
      // Back from an excursion, or caught up after a reset: the one that fits its last rate.
      double bridged = reading.wattsSince(fall);
      rate = Math.abs(bridged - lastWatts) < Math.abs(rate - lastWatts) ? bridged : rate;
      fall = null;
    }
    // A lasting rise is believed from its second reading on.
    return new LiveCounter(reading, fall, rate, rate > range.ceiling(lastWatts) ? null : rate);
  }
}
