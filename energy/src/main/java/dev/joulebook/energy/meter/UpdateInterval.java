package dev.joulebook.energy.meter;

import dev.joulebook.energy.common.Window;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;

/**
 * How often a meter renews a value that is read more often than that.
 *
 * @param periodS 0 where every reading is fresh, or nothing shows otherwise
 * @param doubtJoules how far the delay of its watts may put the window's energy off
 */
record UpdateInterval(double periodS, double doubtJoules) {
  static final UpdateInterval FRESH = new UpdateInterval(0, 0);

  /** A value that rests for longer is steady, not stale. */
  static final long LONGEST_NANOS = 6 * 60 * Times.SECOND;

  private static final double SHORTEST_S = 2;

  /** {@code reportedS} is the period that the collector gave, or 0. */
  static UpdateInterval of(Series raw, double reportedS, Window window) {
    double seen = periodS(raw);
    double periodS = seen > reportedS ? seen : reportedS;
    if (periodS == 0 || raw.counter()) {
      return new UpdateInterval(periodS, 0);
    }
    // The value that tells of the window's end appears up to a period later.
    long margin = Math.round(1.5e9 * periodS);
    DoubleSummaryStatistics watts =
        Arrays.stream(
                raw.values(),
                raw.indexAt(window.start() - margin),
                raw.indexAt(window.end() + margin))
            .summaryStatistics();
    // With under two renewals, the meter may have missed the load altogether.
    double swing = watts.getMax() - (window.seconds() < 2 * periodS ? 0 : watts.getMin());
    return new UpdateInterval(periodS, watts.getCount() == 0 ? 0 : 2 * periodS * swing);
  }

  /** Whether readings after these could show that the meter is too slow for the window. */
  static boolean needsMore(Series raw, double reportedS, Window window) {
    double seen = periodS(raw);
    return Double.isNaN(seen) || new UpdateInterval(Math.max(seen, reportedS), 0).isSlowFor(window);
  }

  boolean isSlowFor(Window window) {
    return window.seconds() < Meter.ENOUGH_READINGS * periodS;
  }

  void addTo(Fingerprint digest) {
    digest.add(Double.doubleToLongBits(periodS)).add(Double.doubleToLongBits(doubtJoules));
  }

  /** NaN where the value has changed too seldom to tell. */
  private static double periodS(Series raw) {
    long[] times = raw.times();
    double[] values = raw.values();
    int[] changes =
        IntStream.range(1, raw.size()).filter(i -> values[i] != values[i - 1]).toArray();
    // Idle, one load and the same idle again is a profile, not a meter's rhythm.
    if (changes.length < 2 || (changes.length == 2 && values[0] == values[changes[1]])) {
      int last = raw.size() - 1;
      long rested =
          last < 0 ? 0 : times[last] - times[changes.length == 0 ? 0 : changes[changes.length - 1]];
      return rested > LONGEST_NANOS ? 0 : Double.NaN;
    }
    long[] rests =
        IntStream.range(1, changes.length)
            .mapToLong(i -> times[changes[i]] - times[changes[i - 1]])
            .sorted()
            .toArray();
    // One of the shortest: a steady load or an outage only ever lengthens a rest.
    long period = rests[rests.length / 10];
    double interval =
        SpikeFilter.median(
            IntStream.range(1, raw.size()).mapToDouble(i -> times[i] - times[i - 1]).toArray());
    double seconds = Times.seconds(period);
    return seconds >= SHORTEST_S && period > 1.5 * interval && period <= LONGEST_NANOS
        ? Math.rint(seconds)
        : 0;
  }
}
