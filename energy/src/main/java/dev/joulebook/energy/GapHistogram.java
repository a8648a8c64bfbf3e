package dev.joulebook.energy;

import dev.joulebook.model.result.Latency;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;

/** Pools chunk gaps in constant memory. Percentiles are good to 0.1%; the mean is exact. */
final class GapHistogram {
  private final Histogram micros = new Histogram(Integer.MAX_VALUE, 3);
  private long sumMicros;

  void add(int[] gapsUs) {
    for (int gap : gapsUs) {
      micros.recordValue(gap);
      sumMicros += gap;
    }
  }

  Latency latency() {
    return Percentiles.latency(micros.getTotalCount(), sumMicros / 1e3, this::msAtRank);
  }

  private double msAtRank(long rank) {
    for (HistogramIterationValue bucket : micros.recordedValues()) {
      if (bucket.getTotalCountToThisValue() > rank) {
        return micros.medianEquivalentValue(bucket.getValueIteratedTo()) / 1e3;
      }
    }
    throw new IllegalArgumentException("no gap has rank " + rank);
  }
}
