package dev.joulebook.energy.gauge;

import dev.joulebook.model.event.Gauge;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** One gauge of one source inside a window: distinct readings in order, and at least one. */
record GaugeSeries(List<Gauge> readings) {
  String host() {
    return readings.get(0).host();
  }

  String source() {
    return readings.get(0).source();
  }

  String name() {
    return readings.get(0).name();
  }

  boolean hasSourceOf(GaugeSeries other) {
    return host().equals(other.host()) && source().equals(other.source());
  }

  double min() {
    return readings.stream().mapToDouble(Gauge::value).min().orElseThrow();
  }

  double max() {
    return readings.stream().mapToDouble(Gauge::value).max().orElseThrow();
  }

  /** Rounding must not take it outside the readings, or move the mean of a constant. */
  double mean() {
    return Math.max(min(), Math.min(max(), overTime(value -> value)));
  }

  double shareOfTime(DoublePredicate holds) {
    return overTime(value -> holds.test(value) ? 1 : 0);
  }

  long coveredNanos() {
    return IntStream.range(1, readings.size()).mapToLong(this::gapBefore).sum();
  }

  /** The median; 0 for one reading. */
  long usualGapNanos() {
    return IntStream.range(1, readings.size())
        .mapToLong(this::gapBefore)
        .sorted()
        .skip((readings.size() - 1) / 2)
        .findFirst()
        .orElse(0);
  }

  /** Each reading stands for half the time to either neighbour. */
  private double overTime(DoubleUnaryOperator figure) {
    if (readings.size() == 1) {
      return figure.applyAsDouble(readings.get(0).value());
    }
    double sum = 0;
    for (int i = 1; i < readings.size(); i++) {
      double ends =
          figure.applyAsDouble(readings.get(i - 1).value())
              + figure.applyAsDouble(readings.get(i).value());
      sum += ends / 2 * gapBefore(i);
    }
    return sum / coveredNanos();
  }

  /** The two readings around an outage say nothing of most of it. */
  private long gapBefore(int index) {
    return Math.min(
        readings.get(index).sampledAt() - readings.get(index - 1).sampledAt(), Gauge.REACH_NANOS);
  }
}
