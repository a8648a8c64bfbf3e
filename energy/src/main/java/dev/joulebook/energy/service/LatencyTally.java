package dev.joulebook.energy.service;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import dev.joulebook.model.result.CallSums;
import java.util.HashMap;
import dev.joulebook.model.result.Latency;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import dev.joulebook.energy.common.Percentiles;

/**
 * Latencies with their weights. It keeps each value until there are too many, and then rounds all of
 * them, so that merging gives the same result in any order.
 */
final class LatencyTally {
  /** Nine bits of the mantissa stay, and the middle of the rest is at most 0.1% off. */
  private static final long DROPPED_BITS = (1L << 43) - 1;

  private final int mostExact;
  private Map<Double, double[]> counts = new HashMap<>();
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
    if (more.rounded()) {
      round();
    }
    sumMs += more.sumMs();
    for (int i = 0; i < more.valuesMs().size(); i++) {
      count(more.valuesMs().get(i), more.counts().get(i));
    }
  }

  private void count(double ms, double weight) {
    double value = !rounded || ms == 0 ? ms
        : Double.longBitsToDouble((Double.doubleToLongBits(ms) & ~DROPPED_BITS) | (DROPPED_BITS + 1) / 2);
    counts.computeIfAbsent(value, unused -> new double[1])[0] += weight;
    if (counts.size() > mostExact) {
      round();
    }
  }

  private void round() {
    if (!rounded) {
      rounded = true;
      Map<Double, double[]> exact = counts;
      counts = new HashMap<>();
      exact.forEach((ms, weight) -> count(ms, weight[0]));
    }
  }

  CallSums.Histogram histogram() {
    List<Double> values = counts.keySet().stream().sorted().toList();
    return new CallSums.Histogram(values, values.stream().map(ms -> requireNonNull(counts.get(ms))[0]).toList(), sumMs, rounded);
  }

  /** As for a run in which each call came as often as its weight says. */
  static Latency latency(CallSums.Histogram histogram) {
    double[] upTo = histogram.counts().stream().mapToDouble(count -> count).toArray();
    if (upTo.length == 0) {
      return Latency.UNKNOWN;
    }
    for (int i = 1; i < upTo.length; i++) {
      upTo[i] += upTo[i - 1];
    }
    double total = upTo[upTo.length - 1];
    return Percentiles.latency(
        Math.round(total),
        histogram.sumMs() / total * (double) Math.round(total),
        rank -> {
          int found = Arrays.binarySearch(upTo, rank + 0.5);
          return histogram.valuesMs().get(Math.min(upTo.length - 1, found >= 0 ? found : -found - 1));
        });
  }
}
