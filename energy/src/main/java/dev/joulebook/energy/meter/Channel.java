package dev.joulebook.energy.meter;

import dev.joulebook.energy.common.Window;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.PowerSample;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * A meter's counter or its watts, cleaned and cut to a window.
 *
 * @param fallsOften it is given as a counter, but falls as no counter does
 * @param neverMoves it is given as a counter, but shows one value all through the window
 * @param until the last instant at which a reading could change it; empty if it has none so far
 */
record Channel(
    Series series,
    UpdateInterval renewal,
    boolean fallsOften,
    boolean neverMoves,
    OptionalLong until) {

  /**
   * Looks past a run's end only where the readings up to there leave a doubt, because the run is
   * settled again for every reading within its reach.
   */
  static Channel of(
      Series raw, PowerRange range, double reportedRefreshS, Window window, WindowKind kind) {
    long farthest = window.end() + PowerSample.REACH_NANOS;
    int closing = closingIndex(raw, window);
    if (kind == WindowKind.HOUR || closing == raw.size()) {
      return through(farthest, raw, range, reportedRefreshS, window, kind);
    }
    Series known = raw.slice(0, closing + 1);
    long until = raw.times()[closing];
    if (isInDoubt(known, range, window)) {
      until = farthest;
    } else if (!raw.counter() && UpdateInterval.needsMore(known, reportedRefreshS, window)) {
      until = Math.max(until, window.end() + UpdateInterval.LONGEST_NANOS);
    }
    return through(until, raw, range, reportedRefreshS, window, kind);
  }

  void addTo(Fingerprint digest) {
    series.addTo(digest);
    renewal.addTo(digest);
    digest.add(fallsOften).add(neverMoves);
  }

  private static Channel through(
      long until,
      Series all,
      PowerRange range,
      double reportedRefreshS,
      Window window,
      WindowKind kind) {
    Series raw = all.slice(0, all.indexAt(until + 1));
    Series clean =
        raw.counter() ? new CounterFilter(raw, range).series() : SpikeFilter.clean(raw, range);
    double[] inside =
        raw.slice(raw.indexAt(window.start()), raw.indexAt(window.end() + 1)).values();
    return new Channel(
        clean.around(window),
        kind == WindowKind.HOUR
            ? UpdateInterval.FRESH
            : UpdateInterval.of(raw.counter() ? raw : clean, reportedRefreshS, window),
        raw.counter() && fallsOften(inside),
        raw.counter() && neverMoves(inside),
        raw.size() > 0 && raw.times()[0] <= window.end()
            ? OptionalLong.of(until)
            : OptionalLong.empty());
  }

  /** The first reading at or after the window's end; of a counter, the first new value. */
  private static int closingIndex(Series raw, Window window) {
    int index = raw.indexAt(window.end());
    while (raw.counter()
        && index > 0
        && index < raw.size()
        && raw.values()[index] == raw.values()[index - 1]) {
      index++;
    }
    return index;
  }

  private static boolean isInDoubt(Series known, PowerRange range, Window window) {
    if (!known.counter()) {
      return !SpikeFilter.clean(known, range).anomalies().isEmpty();
    }
    CounterFilter filter = new CounterFilter(known, range);
    Series clean = filter.series();
    return clean.indexAt(window.end()) == clean.size()
        || !clean.anomalies(Anomaly.Kind.SPIKE).isEmpty()
        || filter.mayBeOffCourse(window);
  }

  /** A fall to zero is a failed reading or a reset, and so says nothing of what the rest are. */
  private static boolean fallsOften(double[] values) {
    long falls =
        IntStream.range(1, values.length)
            .filter(i -> values[i] < values[i - 1] && values[i] > 0)
            .count();
    return falls >= 3 && falls * 5 >= values.length;
  }

  private static boolean neverMoves(double[] values) {
    return values.length > 2
        && values[0] > 0
        && IntStream.range(1, values.length).allMatch(i -> values[i] == values[0]);
  }
}
