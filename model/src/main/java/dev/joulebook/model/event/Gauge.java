package dev.joulebook.model.event;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.Identity;
import dev.joulebook.model.table.UnixNanos;
import java.util.Set;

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

  public static final String SM_CLOCK_MHZ = "sm_clock_mhz";
  public static final String TEMPERATURE_C = "temperature_c";

  /** The share of the time, from 0 to 1, in which power or heat held the GPU's clocks down. */
  public static final String THROTTLED = "throttled";

  public static final String REQUESTS_WAITING = "requests_waiting";
  public static final String REQUESTS_RUNNING = "requests_running";

  /** From 0 to 1, like the two rates below. */
  public static final String KV_CACHE_USAGE = "kv_cache_usage";

  public static final String PREFIX_CACHE_HIT_RATE = "prefix_cache_hit_rate";
  public static final String SPECULATIVE_ACCEPTANCE = "speculative_acceptance";

  /** A second, since the reading before. */
  public static final String PREEMPTIONS = "preemptions";

  /** The gauges whose source is a GPU. */
  public static final Set<String> OF_GPUS =
      Set.of(GPU_UTILIZATION, SM_CLOCK_MHZ, TEMPERATURE_C, THROTTLED);

  /** A minute without a reading takes the last one, if that is no older than this. */
  public static final long REACH_NANOS = 5 * 60 * Times.SECOND;

  public Gauge {
    double most = name.equals(GPU_UTILIZATION) ? 1 : (double) EventLimits.LARGEST;
    LedgerFields.requireWithin(name, value, name.equals(GPU_UTILIZATION) ? 0 : -most, most);
  }

  public Gauge onHost(String other) {
    return new Gauge(other, source, name, sampledAt, value, version);
  }
}
