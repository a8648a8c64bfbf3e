package dev.joulebook.model.event;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.Identity;
import dev.joulebook.model.table.UnixNanos;

/**
 * A reading that explains a figure. Like a meter, it knows nothing of runs.
 *
 * @param source a server, or a GPU under any name that a hold may use
 */
public record Gauge(
    @Identity String host,
    @Identity String source,
    @Identity String name,
    @Identity @UnixNanos long sampledAt,
    double value,
    int version)
    implements FlatEvent {
  /** From 0 to 1. */
  public static final String GPU_UTILIZATION = "gpu_utilization";

  /** A minute without a reading takes the last one, if that is no older than this. */
  public static final long REACH_NANOS = 5 * 60 * Times.SECOND;

  public Gauge {
    double most = name.equals(GPU_UTILIZATION) ? 1 : (double) EventLimits.LARGEST;
    LedgerFields.requireWithin(name, value, name.equals(GPU_UTILIZATION) ? 0 : -most, most);
  }
}
