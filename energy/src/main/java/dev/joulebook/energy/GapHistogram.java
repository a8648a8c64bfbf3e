package dev.joulebook.energy;

import dev.joulebook.model.result.Latency;
import java.util.NavigableMap;
import java.util.TreeMap;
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
    // One walk over the buckets serves every rank.
    NavigableMap<Long, Double> msByLastRank = new TreeMap<>();
    for (HistogramIterationValue bucket : micros.recordedValues()) {
      msByLastRank.put(
          bucket.getTotalCountToThisValue() - 1,
          micros.medianEquivalentValue(bucket.getValueIteratedTo()) / 1e3);
    }
    return Percentiles.latency(
        micros.getTotalCount(),
        sumMicros / 1e3,
        rank -> msByLastRank.ceilingEntry(rank).getValue());
  }
}
