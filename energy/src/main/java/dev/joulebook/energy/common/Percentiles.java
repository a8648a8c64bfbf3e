package dev.joulebook.energy.common;

import dev.joulebook.model.result.Latency;
import java.util.Arrays;
import java.util.function.LongToDoubleFunction;

/** Exact percentiles, by linear interpolation between ranks. */
public final class Percentiles {
  private Percentiles() {}

  /** Sorts its argument. */
  public static Latency latency(double[] valuesMs) {
    BucketSort.sort(valuesMs, valuesMs.length);
    return latency(valuesMs.length, Arrays.stream(valuesMs).sum(), rank -> valuesMs[(int) rank]);
  }

  public static Latency latency(long count, double sumMs, LongToDoubleFunction atRank) {
    if (count == 0) {
      return Latency.UNKNOWN;
    }
    return new Latency(
        sumMs / count,
        at(0.5, count, atRank),
        at(0.9, count, atRank),
        at(0.95, count, atRank),
        at(0.99, count, atRank),
        at(0.999, count, atRank));
  }

  public static double at(double fraction, long count, LongToDoubleFunction atRank) {
    double position = (count - 1) * fraction;
    long below = (long) position;
    double low = atRank.applyAsDouble(below);
    return below + 1 < count
        ? low + (atRank.applyAsDouble(below + 1) - low) * (position - below)
        : low;
  }
}
