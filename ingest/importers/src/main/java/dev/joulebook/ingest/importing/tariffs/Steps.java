package dev.joulebook.ingest.importing.tariffs;

import dev.joulebook.model.Times;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Gives the rows of a series their other edge, where they have only a start or only an end. A row
 * lasts until the next, and the last as long as the one before.
 */
final class Steps {

  /** So many equal steps beside a longer one make that a hole, rather than a rate that held. */
  private static final int REGULAR = 3;

  /** Rows missing from a regular series; {@code bridged} if the row before stands for them. */
  record Hole(long from, long to, boolean bridged) {}

  private final long[] edges;
  private final ZoneId zone;
  private final List<Hole> holes = new ArrayList<>();

  /** {@code edges} are at least two: starts in order of time, or ends in the reverse order. */
  Steps(long[] edges, ZoneId zone) {
    this.edges = edges.clone();
    this.zone = zone;
  }

  /** {@code beforeFault} says of a row that an unreadable one stood between it and the next. */
  long[] otherEdges(IntPredicate beforeFault) {
    int last = edges.length - 1;
    long sign = Long.signum(edges[1] - edges[0]);
    long[] others = new long[edges.length];
    long usual = 0;
    for (int i = 0; i < last; i++) {
      usual = usualStep(i, beforeFault.test(i));
      others[i] = edges[i + 1];
      if (usual > 0) {
        // Some sources leave out a value that repeats, but none for longer than this.
        boolean bridged = !beforeFault.test(i) && step(i) <= Math.max(Times.DAY, 24 * usual);
        long due = edges[i] + sign * usual;
        holes.add(new Hole(Math.min(due, edges[i + 1]), Math.max(due, edges[i + 1]), bridged));
        others[i] = bridged ? edges[i + 1] : due;
      }
    }
    others[last] = usual > 0 ? edges[last] + sign * usual : oneStepOn(edges[last - 1], edges[last]);
    return others;
  }

  List<Hole> holes() {
    return holes;
  }

  /** The step that was due where this one is a hole; else 0. */
  private long usualStep(int index, boolean beforeFault) {
    long usual;
    if (beforeFault) {
      usual = step(index - 1) > 0 ? step(index - 1) : step(index + 1);
    } else if (step(index) == step(index + 1)) {
      return 0;
    } else {
      usual =
          regularStep(index - REGULAR) > 0 ? regularStep(index - REGULAR) : regularStep(index + 1);
      // The last of the hours before a series turns to quarters.
      usual = step(index) == step(index - 1) ? 0 : usual;
    }
    // Less than half a step more is a longer month, or the day of a clock change.
    return step(index) - usual >= usual / 2 ? usual : 0;
  }

  private long regularStep(int first) {
    boolean regular = IntStream.range(first, first + REGULAR).allMatch(i -> step(i) == step(first));
    return regular && step(first) <= Times.DAY ? step(first) : 0;
  }

  private long step(int index) {
    return index < 0 || index + 1 >= edges.length ? 0 : Math.abs(edges[index + 1] - edges[index]);
  }

  /** By the calendar where the rows are days or months, which differ in length. */
  private long oneStepOn(long before, long last) {
    for (ZoneId calendar : List.of(zone, ZoneOffset.UTC)) {
      ZonedDateTime from = Times.instant(before).atZone(calendar);
      ZonedDateTime to = Times.instant(last).atZone(calendar);
      if (from.toLocalTime().equals(to.toLocalTime())
          && !from.toLocalDate().equals(to.toLocalDate())) {
        ChronoUnit unit =
            from.getDayOfMonth() == to.getDayOfMonth() ? ChronoUnit.MONTHS : ChronoUnit.DAYS;
        ZonedDateTime next = to.plus(unit.between(from.toLocalDate(), to.toLocalDate()), unit);
        return Math.min(next.toEpochSecond(), Times.END / Times.SECOND) * Times.SECOND
            + next.getNano();
      }
    }
    return last + Math.min(last - before, Times.END - last);
  }
}
