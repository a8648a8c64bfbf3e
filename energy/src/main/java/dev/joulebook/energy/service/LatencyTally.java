package dev.joulebook.energy.service;

import dev.joulebook.energy.common.Percentiles;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.Latency;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Latencies with their weights. It keeps each value until there are too many, and then rounds all
 * of them, so that merging gives the same result in any order.
 */
final class LatencyTally {
  /** Nine bits of the mantissa stay, and the middle of the rest is at most 0.1% off. */
  private static final long DROPPED_BITS = (1L << 43) - 1;

  private final int mostExact;

  // As they came; equal values are merged only when room runs out, or a histogram is asked for.
  private double[] valuesMs = {};
  private double[] counts = {};
  private int size;

  private double sumMs;
  private boolean rounded;

  LatencyTally(int mostExact) {
    this.mostExact = mostExact;
  }

  void add(@Nullable Double ms, double weight) {
    if (ms != null) {
      sumMs += FixedPoint.nearest(ms * weight);
      count(ms, weight);
    }
  }

  void add(CallSums.Histogram more) {
    rounded |= more.rounded();
    sumMs += more.sumMs();
    for (int i = 0; i < more.valuesMs().size(); i++) {
      count(more.valuesMs().get(i), more.counts().get(i));
    }
  }

  private void count(double ms, double weight) {
    if (size == valuesMs.length) {
      if (size > mostExact) {
        merge();
      }
      if (2 * size >= valuesMs.length) {
        valuesMs = Arrays.copyOf(valuesMs, Math.max(16, 2 * size));
        counts = Arrays.copyOf(counts, valuesMs.length);
      }
    }
    valuesMs[size] = ms;
    counts[size++] = weight;
  }

  /** Leaves each value once, in ascending order. */
  private void merge() {
    for (int i = 0; rounded && i < size; i++) {
      valuesMs[i] = round(valuesMs[i]);
    }
    double[] sorted = valuesMs.clone();
    double[] sums = new double[sorted.length];
    Arrays.sort(sorted, 0, size);
    int distinct = 0;
    for (int i = 0; i < size; i++) {
      if (distinct == 0 || Double.compare(sorted[i], sorted[distinct - 1]) != 0) {
        sorted[distinct++] = sorted[i];
      }
      sums[distinct - 1]++;
    }
    // Each has counted as 1 so far, which is the weight of most.
    for (int i = 0; i < size; i++) {
      if (counts[i] != 1) {
        sums[Arrays.binarySearch(sorted, 0, distinct, valuesMs[i])] += counts[i] - 1;
      }
    }
    valuesMs = sorted;
    counts = sums;
    size = distinct;
    if (!rounded && size > mostExact) {
      rounded = true;
      merge();
    }
  }

  private static double round(double ms) {
    return ms == 0
        ? ms
        : Double.longBitsToDouble(
            (Double.doubleToLongBits(ms) & ~DROPPED_BITS) | (DROPPED_BITS + 1) / 2);
  }

  CallSums.Histogram histogram() {
    merge();
    return new CallSums.Histogram(boxed(valuesMs), boxed(counts), sumMs, rounded);
  }

  private List<Double> boxed(double[] numbers) {
    List<Double> list = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      list.add(numbers[i]);
    }
    return list;
  }

  /** As for a run in which each call came as often as its weight says. */
  static Latency latency(CallSums.Histogram histogram) {
    double[] upTo = new double[histogram.counts().size()];
    if (upTo.length == 0) {
      return Latency.UNKNOWN;
    }
    for (int i = 0; i < upTo.length; i++) {
      upTo[i] = histogram.counts().get(i) + (i == 0 ? 0 : upTo[i - 1]);
    }
    double total = upTo[upTo.length - 1];
    return Percentiles.latency(
        Math.round(total),
        histogram.sumMs() / total * (double) Math.round(total),
        rank -> {
          int found = Arrays.binarySearch(upTo, rank + 0.5);
          return histogram
              .valuesMs()
              .get(Math.min(upTo.length - 1, found >= 0 ? found : -found - 1));
        });
  }
}
