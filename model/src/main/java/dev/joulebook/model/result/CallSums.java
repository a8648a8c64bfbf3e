package dev.joulebook.model.result;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.UnixNanos;
import java.util.List;

/**
 * What the tasks that ended in one minute add to a service's figures for one minute, the same or an
 * earlier one. A cohort's rows are revised together, and hours are added up from them, so that a
 * new call makes only its own cohort be read again. All amounts count sampled calls by their
 * weights.
 *
 * @param cohort the minute in which the tasks' last calls ended
 * @param parts how many pairs of a tenant and an outcome it has
 * @param packed their sums, and the minute's latencies. Only settling reads them, and where tenants
 *     have few calls a minute, a column for each sum would cost more than the calls do
 */
public record CallSums(
    String service,
    @UnixNanos long cohort,
    int revision,
    long sequence,
    @UnixNanos long minute,
    int parts,
    byte[] packed) {
  public static final long MINUTE_NANOS = 60 * Times.SECOND;

  public static long minuteOf(long instant) {
    return instant / MINUTE_NANOS * MINUTE_NANOS;
  }

  /** The work that was done during the minute, by calls that may have ended later. */
  public record InFlight(
      double uncachedTokens, double cachedTokens, double outputTokens, double seconds) {}

  /** Of ok calls, and of finished tasks. */
  public record Latencies(
      Histogram ttft, Histogram tpot, Histogram e2e, Histogram queue, Histogram task) {}

  /**
   * Latencies in a form that can be merged.
   *
   * @param valuesMs ascending
   * @param rounded there were too many values to keep each, so they are good to 0.1%
   */
  public record Histogram(
      List<Double> valuesMs, List<Double> counts, double sumMs, boolean rounded) {}
}
