package dev.joulebook.energy.service;

import dev.joulebook.energy.common.Percentiles;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.Latency;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Latencies with their weights. It keeps each value until there are too many, and then rounds all
 * of them, so that merging gives the same result in any order.
 */
final class LatencyTally {
  /** Nine bits of the mantissa stay, and the middle of the rest is at most 0.1% off. */
  private static final long DROPPED_BITS = (1L << 43) - 1;

  private final int mostExact;

  // As they came; equal values are merged only when room runs out, or they are read.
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

  void add(LatencyTally more) {
    more.merge();
    rounded |= more.rounded;
    sumMs += more.sumMs;
    makeRoom(more.size);
    System.arraycopy(more.valuesMs, 0, valuesMs, size, more.size);
    System.arraycopy(more.counts, 0, counts, size, more.size);
    size += more.size;
  }

  void write(Encoder out) throws IOException {
    merge();
    out.writeBoolean(rounded);
    FixedPoint.write(sumMs, out);
    out.writeInt(size);
    for (int i = 0; i < size; i++) {
      out.writeDouble(valuesMs[i]);
      FixedPoint.write(counts[i], out);
    }
  }

  void addWritten(Decoder in) throws IOException {
    rounded |= in.readBoolean();
    sumMs += FixedPoint.read(in);
    int values = in.readInt();
    makeRoom(values);
    for (int i = 0; i < values; i++) {
      count(in.readDouble(), FixedPoint.read(in));
    }
  }

  private void count(double ms, double weight) {
    makeRoom(1);
    valuesMs[size] = ms;
    counts[size++] = weight;
  }

  private void makeRoom(int more) {
    if (size + more <= valuesMs.length) {
      return;
    }
    if (size > mostExact) {
      merge();
    }
    if (2 * size + more > valuesMs.length) {
      valuesMs = Arrays.copyOf(valuesMs, Math.max(16, 2 * size + more));
      counts = Arrays.copyOf(counts, valuesMs.length);
    }
  }

  /** Leaves each value once, in ascending order. */
  private void merge() {
    boolean ascending = true;
    for (int i = 0; i < size; i++) {
      valuesMs[i] = rounded ? round(valuesMs[i]) : valuesMs[i];
      ascending &= i == 0 || valuesMs[i - 1] <= valuesMs[i];
    }
    if (ascending) {
      joinNeighbours();
    } else {
      sort();
    }
    if (!rounded && size > mostExact) {
      rounded = true;
      merge();
    }
  }

  private void joinNeighbours() {
    int distinct = 0;
    for (int i = 0; i < size; i++) {
      if (distinct > 0 && valuesMs[i] == valuesMs[distinct - 1]) {
        counts[distinct - 1] += counts[i];
      } else {
        valuesMs[distinct] = valuesMs[i];
        counts[distinct++] = counts[i];
      }
    }
    size = distinct;
  }

  /** Counts each as 1, which is the weight of most, and then looks up the others. */
  private void sort() {
    double[] givenMs = Arrays.copyOf(valuesMs, size);
    double[] weights = Arrays.copyOf(counts, size);
    Arrays.sort(valuesMs, 0, size);
    Arrays.fill(counts, 0, size, 1);
    joinNeighbours();
    for (int i = 0; i < weights.length; i++) {
      if (weights[i] != 1) {
        counts[Arrays.binarySearch(valuesMs, 0, size, givenMs[i])] += weights[i] - 1;
      }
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
  Latency latency() {
    merge();
    if (size == 0) {
      return Latency.UNKNOWN;
    }
    double[] upTo = new double[size];
    for (int i = 0; i < size; i++) {
      upTo[i] = counts[i] + (i == 0 ? 0 : upTo[i - 1]);
    }
    double total = upTo[size - 1];
    return Percentiles.latency(
        Math.round(total),
        sumMs / total * (double) Math.round(total),
        rank -> {
          int found = Arrays.binarySearch(upTo, rank + 0.5);
          return valuesMs[Math.min(size - 1, found >= 0 ? found : -found - 1)];
        });
  }
}
