package dev.joulebook.ingest.holders;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.PowerSample;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Tells a gap from the time between two scrapes of one GPU. The limit is the one by which watts
 * cover time, so that holds and metered time end together.
 */
public final class ScrapeGaps {
  private static final int INTERVALS_IN_LIMIT = 5;
  private static final long LEAST_LIMIT_NANOS = 10 * Times.SECOND;
  private static final long COARSEST_NANOS = 3600 * Times.SECOND;
  private static final int REMEMBERED_TIMES = 16;

  private long[] recent = {};

  /** The longest time between two scrapes that is no gap. */
  private static long limitNanos(long usualIntervalNanos) {
    long limit =
        Math.max(
            LEAST_LIMIT_NANOS,
            Math.min(INTERVALS_IN_LIMIT * usualIntervalNanos, PowerSample.REACH_NANOS));
    return usualIntervalNanos <= COARSEST_NANOS
        ? Math.max(limit, usualIntervalNanos * 3 / 2)
        : limit;
  }

  /** The limit for the GPU's next scrapes, by their median interval and that of the last few. */
  public long limitNanos(long[] ascendingTimes) {
    long[] times =
        LongStream.concat(Arrays.stream(recent), Arrays.stream(ascendingTimes)).toArray();
    long[] intervals =
        IntStream.range(1, times.length)
            .mapToLong(i -> times[i] - times[i - 1])
            .filter(interval -> interval > 0)
            .sorted()
            .toArray();
    recent = Arrays.copyOfRange(times, Math.max(0, times.length - REMEMBERED_TIMES), times.length);
    if (intervals.length == 0) {
      return PowerSample.REACH_NANOS;
    }
    long limit = limitNanos(intervals[(intervals.length - 1) / 2]);
    // One long interval is no coarse series.
    return intervals.length == 1 ? Math.min(limit, PowerSample.REACH_NANOS) : limit;
  }
}
