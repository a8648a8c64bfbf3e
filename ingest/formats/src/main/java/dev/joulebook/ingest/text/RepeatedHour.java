package dev.joulebook.ingest.text;

import dev.joulebook.model.Times;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells, by the order of a file's rows, in which pass of the hour that daylight saving repeats each
 * lies. Rows whose order allows both, or neither, are left undecided.
 */
final class RepeatedHour {
  private record Cell(long line, int column) {}

  private record Doubt(Cell cell, List<Long> instants) {}

  /** Consecutive rows within the hour, and the certain times on either side. */
  private static final class Stretch {
    final List<Doubt> rows = new ArrayList<>();
    @Nullable Long before;
    @Nullable Long after;
  }

  private static final class Track {
    final List<Stretch> stretches = new ArrayList<>();
    @Nullable Stretch current;
    @Nullable Long certain;
    @Nullable Long previous;

    /** Steps forward less steps back: some logs put the newest row first. */
    long direction;
  }

  private final long disorderNanos;
  private final Map<Cell, Integer> passes = new HashMap<>();

  /** Readings are in order of time; requests only roughly, as they are written when they end. */
  RepeatedHour(boolean readings) {
    disorderNanos = (readings ? 5 : 600) * Times.SECOND;
  }

  /** 0 for the first pass, 1 for the second. */
  Optional<Integer> pass(TimeCells.Stamp stamp) {
    return Optional.ofNullable(passes.get(new Cell(stamp.line(), stamp.column())));
  }

  void survey(TimeCells stamps, Function<String, List<Long>> candidates) {
    Map<String, Track> tracks = new HashMap<>();
    stamps.each(
        stamp -> {
          List<Long> instants = candidates.apply(stamp.text());
          if (!instants.isEmpty()) {
            follow(
                tracks.computeIfAbsent(stamp.track(), unused -> new Track()),
                new Doubt(new Cell(stamp.line(), stamp.column()), instants));
          }
        });
    tracks
        .values()
        .forEach(
            track ->
                track.stretches.forEach(stretch -> decide(stretch, track.direction < 0 ? -1 : 1)));
  }

  private static void follow(Track track, Doubt row) {
    long first = row.instants().get(0);
    track.direction += track.previous == null ? 0 : Long.signum(first - track.previous);
    track.previous = first;
    if (row.instants().size() == 1) {
      if (track.current != null) {
        track.current.after = first;
      }
      track.current = null;
      track.certain = first;
      return;
    }
    if (track.current == null) {
      track.current = new Stretch();
      track.current.before = track.certain;
      track.stretches.add(track.current);
    }
    track.current.rows.add(row);
  }

  private void decide(Stretch stretch, int direction) {
    List<List<Integer>> orderly =
        Stream.of(0, 1)
            .map(start -> walk(stretch, start, direction))
            .flatMap(Optional::stream)
            .toList();
    List<List<Integer>> chosen =
        orderly.size() == 2
            ? orderly.stream().filter(walk -> isSeamless(stretch, walk)).toList()
            : orderly;
    if (chosen.size() == 1) {
      for (int i = 0; i < stretch.rows.size(); i++) {
        passes.put(stretch.rows.get(i).cell(), chosen.get(0).get(i));
      }
    }
  }

  /** The passes of all rows if the first is in pass {@code start}, unless time would run back. */
  private Optional<List<Integer>> walk(Stretch stretch, int start, int direction) {
    long last = stretch.rows.get(0).instants().get(start);
    // Rows half an hour or more apart never share a time, so a repeat is the next pass.
    boolean sparse =
        stretch.before != null
            && stretch.rows.size() <= 4
            && Math.abs(stretch.rows.get(0).instants().get(direction > 0 ? 0 : 1) - stretch.before)
                >= 1800 * Times.SECOND;
    long leastStep = sparse ? 1 : -disorderNanos;
    List<Integer> walk = new ArrayList<>(List.of(start));
    for (Doubt row : stretch.rows.subList(1, stretch.rows.size())) {
      int pass = direction > 0 ? 0 : 1;
      if ((row.instants().get(pass) - last) * direction < leastStep) {
        pass = 1 - pass;
      }
      if ((row.instants().get(pass) - last) * direction < leastStep) {
        return Optional.empty();
      }
      last = row.instants().get(pass);
      walk.add(pass);
    }
    return Optional.of(walk);
  }

  /** Whether the rows join their neighbours with no leap of a whole hour. */
  private static boolean isSeamless(Stretch stretch, List<Integer> walk) {
    List<Long> first = stretch.rows.get(0).instants();
    long last = stretch.rows.get(walk.size() - 1).instants().get(walk.get(walk.size() - 1));
    long shift = first.get(1) - first.get(0);
    return (stretch.before == null || Math.abs(first.get(walk.get(0)) - stretch.before) <= shift)
        && (stretch.after == null || Math.abs(stretch.after - last) <= shift);
  }
}
