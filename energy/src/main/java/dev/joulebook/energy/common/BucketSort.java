package dev.joulebook.energy.common;

import java.util.Arrays;

/**
 * Sorts latencies as {@link Arrays#sort} does, but faster. They spread smoothly, so their leading
 * bits put nearly each in its place, without a comparison that the CPU must guess.
 */
public final class BucketSort {
  private static final int FEW = 24;
  private static final int MOST_BUCKETS = 1 << 16;

  private BucketSort() {}

  /** Sorts the first {@code size} values. */
  public static void sort(double[] values, int size) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int i = 0; i < size; i++) {
      least = Math.min(least, Double.doubleToLongBits(values[i]));
      most = Math.max(most, Double.doubleToLongBits(values[i]));
    }
    // The bits of negative numbers run backwards, and NaN is not less than anything.
    if (size <= FEW || least < 0 || Double.isNaN(Double.longBitsToDouble(most))) {
      Arrays.sort(values, 0, size);
      return;
    }
    int buckets = Math.min(MOST_BUCKETS / 2, size) * 2;
    int shift = Long.SIZE - Long.numberOfLeadingZeros((most - least) / buckets);
    double[] given = Arrays.copyOf(values, size);
    int[] next = new int[buckets + 1];
    for (double value : given) {
      next[(int) ((Double.doubleToRawLongBits(value) - least) >>> shift) + 1]++;
    }
    int fullest = 0;
    for (int bucket = 1; bucket <= buckets; bucket++) {
      fullest = Math.max(fullest, next[bucket]);
      next[bucket] += next[bucket - 1];
    }
    for (double value : given) {
      values[next[(int) ((Double.doubleToRawLongBits(value) - least) >>> shift)]++] = value;
    }
    for (int bucket = 0, from = 0; fullest > FEW && bucket < buckets; from = next[bucket++]) {
      if (next[bucket] - from > FEW) {
        Arrays.sort(values, from, next[bucket]);
      }
    }
    sortNeighbours(values, size);
  }

  private static void sortNeighbours(double[] values, int size) {
    for (int i = 1; i < size; i++) {
      double value = values[i];
      int place = i;
      for (; place > 0 && values[place - 1] > value; place--) {
        values[place] = values[place - 1];
      }
      values[place] = value;
    }
  }
}
