package dev.joulebook.energy.meter;

import dev.joulebook.energy.common.Percentiles;
import dev.joulebook.energy.common.Window;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.PowerSample;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A series as straight lines of power over the covered parts of a window. */
public final class Integral {
  private static final long LEAST_GAP_LIMIT = 10 * Times.SECOND;
  private static final int MEDIANS_IN_GAP_LIMIT = 5;

  /** A covered stretch, cut to the window. */
  private record Piece(long start, long end, double startWatts, double endWatts) {
    double wattsAt(long instant) {
      return startWatts + (endWatts - startWatts) * ((instant - start) / (double) (end - start));
    }
  }

  /** Energy, and the covered time in which it was drawn. */
  public record Covered(double joules, long nanos) {}

  private final Window window;
  private final List<Piece> pieces = new ArrayList<>();
  private final int readings;
  private final Covered whole;
  private double lowestWatts = Double.POSITIVE_INFINITY;
  private double highestWatts;
  private double firstStepJoules = Double.NaN;
  private double lastStepJoules;
  private double stalledJoules;
  private long poweredNanos;

  Integral(Series series, Window window, WindowKind kind) {
    this.window = window;
    long[] times = series.times();
    double limit =
        series.counter() && kind == WindowKind.HOUR
            ? (double) PowerSample.REACH_NANOS
            : gapLimit(times, window);
    Set<Long> jumps =
        series.anomalies(Anomaly.Kind.SPIKE).stream().map(Anomaly::end).collect(Collectors.toSet());
    for (Anomaly stall : series.anomalies(Anomaly.Kind.STALL)) {
      stalledJoules += stall.watts() * Times.seconds(window.overlap(stall.start(), stall.end()));
    }
    int inside = 0;
    for (int i = 0; i < times.length; i++) {
      if (window.contains(times[i])) {
        inside++;
        if (!series.counter()) {
          see(series.values()[i]);
        }
      }
      if (i > 0 && window.overlap(times[i - 1], times[i]) > 0 && !jumps.contains(times[i])) {
        addStretch(series, i, times[i] - times[i - 1] <= (long) limit);
      }
    }
    readings = inside;
    whole = between(window.start(), window.end());
  }

  int readings() {
    return readings;
  }

  public double coverage() {
    return window.nanos() == 0 ? 0 : whole.nanos() / (double) window.nanos();
  }

  boolean qualifies(double minCoverage) {
    return readings >= 2 && coverage() >= minCoverage && whole.joules() > 0;
  }

  double joules() {
    return whole.joules() / coverage();
  }

  /** Time at exactly zero is left out, since a device that is off is no fault. */
  double meanWattsWhileOn() {
    return poweredNanos == 0 ? 0 : whole.joules() / Times.seconds(poweredNanos);
  }

  /** Uncovered time is at the mean power, as it is in {@link #joules}. */
  double joulesBetween(long from, long to) {
    Covered part = between(from, to);
    return part.joules() + whole.joules() * ((to - from - part.nanos()) / (double) whole.nanos());
  }

  double lowJoules() {
    return Math.max(0, whole.joules() + uncoveredSeconds() * lowestWatts - edgeSteps());
  }

  double highJoules() {
    return whole.joules() + uncoveredSeconds() * highestWatts + edgeSteps() + stalledJoules;
  }

  public Covered between(long from, long to) {
    double joules = 0;
    long nanos = 0;
    for (int i = firstEndingAfter(from); i < pieces.size() && pieces.get(i).start() < to; i++) {
      Piece piece = pieces.get(i);
      long start = Math.max(from, piece.start());
      long end = Math.min(to, piece.end());
      joules += (piece.wattsAt(start) + piece.wattsAt(end)) / 2 * Times.seconds(end - start);
      nanos += end - start;
    }
    return new Covered(joules, nanos);
  }

  public List<Window> coveredSpans() {
    List<Window> spans = new ArrayList<>();
    pieces.forEach(piece -> Window.append(new Window(piece.start(), piece.end()), spans));
    return spans;
  }

  /** The spans of a window in which readings follow each other at about their usual pace. */
  static List<Window> steadySpans(long[] times, Window window) {
    long limit = (long) gapLimit(times, window);
    List<Window> spans = new ArrayList<>();
    for (int i = 1; i < times.length; i++) {
      if (times[i] - times[i - 1] <= limit && window.overlap(times[i - 1], times[i]) > 0) {
        Window.append(window.cut(times[i - 1], times[i]), spans);
      }
    }
    return spans;
  }

  /** How far {@code power} is from this counter over the time that both cover, as a fraction. */
  double departureOf(Integral power) {
    double counted = 0;
    double integrated = 0;
    for (Piece piece : pieces) {
      Covered both = power.between(piece.start(), piece.end());
      integrated += both.joules();
      counted += piece.startWatts() * Times.seconds(both.nanos());
    }
    return counted == 0 ? 0 : (integrated - counted) / counted;
  }

  private void addStretch(Series series, int i, boolean withinLimit) {
    long from = series.times()[i - 1];
    long to = series.times()[i];
    Piece uncut = new Piece(from, to, series.values()[i - 1], series.values()[i]);
    if (series.counter()) {
      double step = series.values()[i] - series.values()[i - 1];
      if (step < 0 || !(withinLimit || (window.contains(from) && window.contains(to)))) {
        return;
      }
      double watts = step / Times.seconds(to - from);
      uncut = new Piece(from, to, watts, watts);
      // A long stretch inside the window is a hole that the counter bridged, not its resolution.
      lastStepJoules = withinLimit ? step : lastStepJoules;
      firstStepJoules = withinLimit && Double.isNaN(firstStepJoules) ? step : firstStepJoules;
    } else if (!withinLimit) {
      return;
    }
    long start = Math.max(from, window.start());
    long end = Math.min(to, window.end());
    Piece piece = new Piece(start, end, uncut.wattsAt(start), uncut.wattsAt(end));
    pieces.add(piece);
    poweredNanos += piece.startWatts() + piece.endWatts() > 0 ? end - start : 0;
    see(piece.startWatts());
    see(piece.endWatts());
  }

  private void see(double watts) {
    lowestWatts = Math.min(lowestWatts, watts);
    highestWatts = Math.max(highestWatts, watts);
  }

  private double edgeSteps() {
    return Double.isNaN(firstStepJoules) ? 0 : firstStepJoules + lastStepJoules;
  }

  private double uncoveredSeconds() {
    return Times.seconds(window.nanos() - whole.nanos());
  }

  private int firstEndingAfter(long instant) {
    int low = 0;
    int high = pieces.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (pieces.get(middle).end() > instant) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  static double gapLimit(long[] times, Window window) {
    long[] lengths =
        IntStream.range(1, times.length)
            .filter(i -> window.overlap(times[i - 1], times[i]) > 0)
            .mapToLong(i -> times[i] - times[i - 1])
            .sorted()
            .toArray();
    double median =
        lengths.length == 0
            ? 0
            : Percentiles.at(0.5, lengths.length, rank -> (double) lengths[(int) rank]);
    return Math.min(
        Math.max(MEDIANS_IN_GAP_LIMIT * median, (double) LEAST_GAP_LIMIT),
        (double) PowerSample.REACH_NANOS);
  }
}
