package dev.joulebook.model.live;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A histogram over {@link #BOUNDS_S}; each count is of its own bucket alone. */
public record LatencyCounts(long[] counts, double sumS) {
  public static final List<Double> BOUNDS_S =
      List.of(
          0.005,
          0.01,
          0.02,
          0.035,
          0.05,
          0.075,
          0.1,
          0.2,
          0.35,
          0.5,
          1.0,
          2.0,
          5.0,
          10.0,
          30.0,
          60.0,
          180.0,
          Double.POSITIVE_INFINITY);

  public static LatencyCounts none() {
    return new LatencyCounts(new long[BOUNDS_S.size()], 0);
  }

  /** Of one value, or of none. */
  public static LatencyCounts of(@Nullable Double seconds) {
    if (seconds == null) {
      return none();
    }
    long[] counts = new long[BOUNDS_S.size()];
    int found = Collections.binarySearch(BOUNDS_S, seconds);
    counts[found >= 0 ? found : -found - 1] = 1;
    return new LatencyCounts(counts, seconds);
  }

  public LatencyCounts plus(LatencyCounts other) {
    long[] sums = counts.clone();
    Arrays.setAll(sums, i -> counts[i] + other.counts[i]);
    return new LatencyCounts(sums, sumS + other.sumS);
  }
}
