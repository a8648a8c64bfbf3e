package dev.joulebook.energy.service;

import dev.joulebook.energy.common.BucketSort;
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
  private int size;
  private double sumMs;
  private boolean rounded;

  /** Null while each value counts once, as it does unless calls are sampled or many. */
  private double @Nullable [] counts;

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
    more.order();
    rounded |= more.rounded;
    sumMs += more.sumMs;
    makeRoom(more.size);
    System.arraycopy(more.valuesMs, 0, valuesMs, size, more.size);
    if (more.counts != null) {
      System.arraycopy(more.counts, 0, counts(), size, more.size);
    } else if (counts != null) {
      Arrays.fill(counts, size, size + more.size, 1);
    }
    size += more.size;
  }

  /** Whether it was given the same as another, in the same order. */
  boolean repeats(LatencyTally other) {
    return counts == null
        && other.counts == null
        && rounded == other.rounded
        && sumMs == other.sumMs
        && Arrays.equals(valuesMs, 0, size, other.valuesMs, 0, other.size);
  }

  void write(Encoder out) throws IOException {
    order();
    out.writeBoolean(rounded);
    FixedPoint.write(sumMs, out);
    out.writeInt(size);
    out.writeBoolean(counts != null);
    boolean inNanos = areWholeNanos();
    out.writeBoolean(inNanos);
    for (int i = 0; i < size; i++) {
      if (inNanos) {
        out.writeLong(nanos(valuesMs[i]) - (i == 0 ? 0 : nanos(valuesMs[i - 1])));
      } else {
        out.writeDouble(valuesMs[i]);
      }
      if (counts != null) {
        FixedPoint.write(counts[i], out);
      }
    }
  }

  /** One that {@link #write} wrote, to be added to others. */
  static LatencyTally read(Decoder in) throws IOException {
    LatencyTally tally = new LatencyTally(Integer.MAX_VALUE);
    tally.rounded = in.readBoolean();
    tally.sumMs = FixedPoint.read(in);
    int values = in.readInt();
    boolean counted = in.readBoolean();
    boolean inNanos = in.readBoolean();
    tally.makeRoom(values);
    long nanos = 0;
    for (int i = 0; i < values; i++) {
      nanos += inNanos ? in.readLong() : 0;
      tally.count(inNanos ? nanos / 1e6 : in.readDouble(), counted ? FixedPoint.read(in) : 1);
    }
    return tally;
  }

  /** Their differences then take half the room. */
  private boolean areWholeNanos() {
    for (int i = 0; i < size; i++) {
      if (nanos(valuesMs[i]) / 1e6 != valuesMs[i]) {
        return false;
      }
    }
    return true;
  }

  private static long nanos(double ms) {
    return (long) Math.rint(ms * 1e6);
  }

  private void count(double ms, double weight) {
    makeRoom(1);
    if (counts != null || weight != 1) {
      counts()[size] = weight;
    }
    valuesMs[size++] = ms;
  }

  private double[] counts() {
    if (counts == null) {
      counts = new double[valuesMs.length];
      Arrays.fill(counts, 0, size, 1);
    }
    return counts;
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
      counts = counts == null ? null : Arrays.copyOf(counts, valuesMs.length);
    }
  }

  /** Leaves the values in ascending order, and rounded if there are too many. */
  private void order() {
    if (counts != null || rounded || size > mostExact) {
      merge();
    } else if (!isAscending()) {
      BucketSort.sort(valuesMs, size);
    }
  }

  /** The same, and each value once. */
  private void merge() {
    for (int i = 0; rounded && i < size; i++) {
      valuesMs[i] = round(valuesMs[i]);
    }
    if (isAscending()) {
      joinNeighbours(counts());
    } else {
      sort(counts());
    }
    if (!rounded && size > mostExact) {
      rounded = true;
      merge();
    }
  }

  private boolean isAscending() {
    for (int i = 1; i < size; i++) {
      if (valuesMs[i - 1] > valuesMs[i]) {
        return false;
      }
    }
    return true;
  }

  private void joinNeighbours(double[] counts) {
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
  private void sort(double[] counts) {
    double[] givenMs = Arrays.copyOf(valuesMs, size);
    double[] weights = Arrays.copyOf(counts, size);
    BucketSort.sort(valuesMs, size);
    Arrays.fill(counts, 0, size, 1);
    joinNeighbours(counts);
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
    return new CallSums.Histogram(boxed(valuesMs), boxed(counts()), sumMs, rounded);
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
    order();
    if (size == 0) {
      return Latency.UNKNOWN;
    } else if (counts == null) {
      return Percentiles.latency(size, sumMs / size * size, rank -> valuesMs[(int) rank]);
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
