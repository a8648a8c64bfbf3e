package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.HostHour;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A host's settled energy in one hour, by boundary, minute and GPU. */
final class HourEnergy {
  static final int MINUTES = 60;

  private static final long MINUTE = HostHour.NANOS / MINUTES;

  /**
   * A piece of a minute in which no meter starts or stops.
   *
   * @param parts for each boundary that is metered then, the piece's part of the minute's energy
   * @param billed the widest of those
   * @param observed whether the GPUs were being read, so that any holder would have been seen
   */
  record Slice(
      int minute,
      long nanos,
      Map<Boundary, Double> parts,
      @Nullable Boundary billed,
      boolean observed) {}

  /** The newest revision at a boundary. */
  private static final class Row {
    final long newness;
    final boolean simulated;
    final boolean measured;
    final double[] wh;
    final int[] coveredMs;
    final List<String> gpus;
    final List<Integer> gpuIndexes;
    final double[] gpuWh;
    final Spans covered;
    final Spans observed;

    Row(HostHour hour) {
      newness = ((long) hour.revision() << 40) + hour.sequence();
      simulated = hour.simulated();
      measured = hour.energyWh() != null;
      wh = hour.minuteWh().stream().mapToDouble(value -> value).toArray();
      coveredMs = hour.minuteCoveredMs();
      gpus = hour.gpus();
      gpuIndexes = requireNonNullElse(hour.gpuIndexes(), Collections.nCopies(gpus.size(), -1));
      gpuWh = hour.gpuMinuteWh().stream().mapToDouble(value -> value).toArray();
      covered = new Spans(hour.coveredSpansMs());
      observed = new Spans(hour.observedSpansMs());
    }

    /** The energy of these parts of the metered GPUs. */
    double of(double[] fractions, int minute) {
      double sum = 0;
      for (int gpu = 0; gpu < gpus.size(); gpu++) {
        sum += fractions[gpu] * gpuWh[gpu * MINUTES + minute];
      }
      return sum;
    }

    double ofAllGpus(int minute) {
      double sum = 0;
      for (int gpu = 0; gpu < gpus.size(); gpu++) {
        sum += gpuWh[gpu * MINUTES + minute];
      }
      return sum;
    }
  }

  private final Map<Boundary, Row> rows = new EnumMap<>(Boundary.class);
  private @Nullable Row newest;

  void add(HostHour hour) {
    Row row = new Row(hour);
    rows.merge(
        Boundary.named(hour.boundary()),
        row,
        (held, other) -> other.newness > held.newness ? other : held);
    newest = newest == null || row.newness > newest.newness ? row : newest;
  }

  /** Whether a meter reported, even if only what is not believed. */
  boolean isSeen() {
    return newest != null;
  }

  boolean isSimulated() {
    return newest != null && newest.simulated;
  }

  List<String> gpus() {
    return newest == null ? List.of() : newest.gpus;
  }

  List<Integer> gpuIndexes() {
    return newest == null ? List.of() : newest.gpuIndexes;
  }

  private boolean has(Boundary boundary, int minute) {
    Row row = rows.get(boundary);
    return row != null && row.measured && (row.coveredMs[minute] > 0 || row.wh[minute] > 0);
  }

  /** The slice that starts so many nanoseconds into the hour, and ends by {@code latestEnd}. */
  Slice slice(long start, long latestEnd) {
    int minute = (int) (start / MINUTE);
    long end = Math.min(latestEnd, (minute + 1) * MINUTE);
    for (Row row : rows.values()) {
      end = Math.min(end, Math.min(row.covered.nextEdge(start), row.observed.nextEdge(start)));
    }
    Map<Boundary, Double> parts = new EnumMap<>(Boundary.class);
    Boundary billed = null;
    // From the inside out.
    for (Map.Entry<Boundary, Row> row : rows.entrySet()) {
      Spans covered = row.getValue().covered;
      if (has(row.getKey(), minute) && covered.overlap(start, end) > 0) {
        parts.put(
            row.getKey(),
            (end - start) / (double) covered.overlap(minute * MINUTE, (minute + 1) * MINUTE));
        billed = row.getKey();
      }
    }
    boolean observed =
        parts.containsKey(Boundary.GPU) && row(Boundary.GPU).observed.overlap(start, end) > 0;
    return new Slice(minute, end - start, parts, billed, observed);
  }

  /** The part of the minute that all the meters of a boundary cover. */
  double covered(Boundary boundary, int minute) {
    return row(boundary).coveredMs[minute] / 60_000.0;
  }

  /** Likewise for some GPUs, of which those without a meter are never covered. */
  double covered(Boundary boundary, int minute, GpuSlots slots, double[] fractions) {
    int metered = gpus().size();
    if (boundary != Boundary.GPU || metered >= slots.size()) {
      return covered(boundary, minute);
    }
    double share =
        slots.followMeters()
            ? sum(fractions, metered) / sum(fractions, slots.size())
            : metered / (double) slots.size();
    return covered(boundary, minute) * share;
  }

  /** These parts of the GPUs' own energy, and the rest by their share of all the GPUs. */
  double wh(Boundary boundary, int minute, GpuSlots slots, double[] fractions) {
    Row row = row(boundary);
    double share = sum(fractions, slots.size()) / slots.size();
    if (!slots.followMeters() || !row.gpus.equals(gpus())) {
      return row.wh[minute] * share;
    }
    if (boundary == Boundary.GPU || slots.size() == row.gpus.size()) {
      return row.of(fractions, minute);
    }
    // The stored split knows only the metered GPUs, and the host has more.
    if (boundary == Boundary.CPU
        || !has(Boundary.GPU, minute)
        || !row(Boundary.GPU).gpus.equals(gpus())) {
      return row.wh[minute] * share;
    }
    double inGpus = row(Boundary.GPU).ofAllGpus(minute);
    double fit = inGpus > row.wh[minute] ? row.wh[minute] / inGpus : 1;
    return row(Boundary.GPU).of(fractions, minute) * fit + (row.wh[minute] - inGpus * fit) * share;
  }

  private Row row(Boundary boundary) {
    return requireNonNull(rows.get(boundary));
  }

  static double sum(double[] fractions, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += fractions[i];
    }
    return sum;
  }
}
