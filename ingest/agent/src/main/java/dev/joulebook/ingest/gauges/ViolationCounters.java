package dev.joulebook.ingest.gauges;

import java.util.HashMap;
import java.util.Map;

/**
 * Turns counters of throttled time into the share of time. Give it values only when their source
 * has renewed them, or a slow exporter's whole rise would fall into one short interval.
 */
public final class ViolationCounters {
  private record Count(long at, double nanos) {}

  private final Map<String, Count> last = new HashMap<>();

  /** Since the counter's last value; NaN for its first, and after a reset. */
  public double share(String counter, long at, double nanos) {
    // DCGM's codes for "no value" lie just under 2^63.
    if (!(nanos >= 0 && nanos < 0x1p62)) {
      return Double.NaN;
    }
    Count before = last.put(counter, new Count(at, nanos));
    return before == null || at <= before.at() || nanos < before.nanos()
        ? Double.NaN
        : Math.min(1, (nanos - before.nanos()) / (at - before.at()));
  }
}
