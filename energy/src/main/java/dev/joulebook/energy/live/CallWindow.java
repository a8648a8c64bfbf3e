package dev.joulebook.energy.live;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.live.LiveCall;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Decides which spans of one window are calls, by the rule of {@code TraceCalls}: one with usage is
 * no call if a descendant has usage too. Settling sees a whole trace; this sees the spans that
 * still wait, and eight bytes of some that have gone.
 */
public final class CallWindow {
  /** Exporters send in batches, 5 s apart by default, and a Collector adds its own wait. */
  public static final long WAIT_MS = 3 * LiveBoard.WINDOW_MS;

  /** A call that arrives later than this after its end is a backfill. */
  static final long OLDEST_MS = 120_000;

  /** A span that lasted longer may have had descendants that are forgotten. */
  private static final long LONGEST_MS = Span.SKEW_NANOS / Times.MILLISECOND;

  private static final long CLOCK_SKEW_NANOS = 2 * Times.SECOND;

  /**
   * What is remembered of a closed window, as sorted ids.
   *
   * @param covered spans, seen or yet to come, that have usage below them
   */
  public record Closed(long lastMs, long[] counted, long[] covered) {
    /** Empty once no span that may yet come could need it. */
    public Optional<Closed> at(long nowMs) {
      Closed kept =
          nowMs - lastMs > OLDEST_MS + 2 * WAIT_MS
              ? new Closed(lastMs, new long[0], covered)
              : this;
      return nowMs - lastMs > LONGEST_MS + 2 * WAIT_MS || kept.counted.length + covered.length == 0
          ? Optional.empty()
          : Optional.of(kept);
    }
  }

  private final List<LiveCall> due;
  private final List<Closed> earlier;
  private final Map<Long, LiveCall> waiting = new HashMap<>();
  private final Set<Long> covered = new HashSet<>();
  private final Map<Long, LiveCall> calls = new LinkedHashMap<>();

  /**
   * @param open the spans of all windows that are not closed, {@code due} among them
   * @param earlier oldest first
   */
  public CallWindow(List<LiveCall> due, Iterable<List<LiveCall>> open, List<Closed> earlier) {
    this.due = due;
    this.earlier = earlier;
    // One that began after all of these had ended is neither above nor below any of them.
    long lastEnd = due.stream().mapToLong(LiveCall::endedAt).max().orElse(0) + CLOCK_SKEW_NANOS;
    for (List<LiveCall> window : open) {
      for (LiveCall span : window) {
        if (span.sentAt() <= lastEnd) {
          waiting.putIfAbsent(span.id(), span);
        }
      }
    }
    waiting.values().stream().filter(LiveCall::hasUsage).forEach(this::coverAncestors);
    for (LiveCall span : due) {
      if (!covered.contains(span.id()) && isAmong(Closed::covered, span.id(), span)) {
        covered.add(span.id());
        coverAncestors(span);
      }
    }
    due.stream().filter(this::isCall).forEach(call -> calls.putIfAbsent(call.id(), call));
  }

  public Collection<LiveCall> calls() {
    return calls.values();
  }

  /** What later windows need to know of this one. */
  public Closed closed(long lastMs) {
    // What only a later span covers is found again when that span's window closes.
    Set<Long> needed = new HashSet<>();
    for (LiveCall span : due) {
      if (covered.contains(span.id())) {
        needed.add(span.id());
      }
      if (span.hasUsage() || covered.contains(span.id())) {
        addAncestors(span, needed);
      }
    }
    return new Closed(lastMs, sorted(calls.keySet()), sorted(needed));
  }

  private boolean isCall(LiveCall span) {
    return span.modelCall()
        && !covered.contains(span.id())
        && (span.endedAt() - span.sentAt()) / Times.MILLISECOND <= LONGEST_MS
        && !isAmong(Closed::counted, span.id(), span)
        // Its parent came so much sooner that it was counted in its place.
        && !isAmong(Closed::counted, span.parent(), span)
        && (span.hasUsage() || !isBelowUsage(span));
  }

  private boolean isBelowUsage(LiveCall span) {
    Set<Long> ancestors = new HashSet<>();
    addAncestors(span, ancestors);
    return ancestors.stream()
        .map(waiting::get)
        .anyMatch(above -> above != null && above.hasUsage() && !covered.contains(above.id()));
  }

  private void coverAncestors(LiveCall span) {
    addAncestors(span, covered);
  }

  /** Up to the first that has not come. It stops at one that is there, so a cycle ends too. */
  private void addAncestors(LiveCall span, Set<Long> ids) {
    LiveCall below = span;
    while (below != null
        && below.parent() != LiveCall.NO_PARENT
        && below.parent() != span.id()
        && ids.add(below.parent())) {
      below = waiting.get(below.parent());
    }
  }

  /** Only a window that closed after the span began can know of it. */
  private boolean isAmong(Function<Closed, long[]> ids, long id, LiveCall span) {
    if (id == LiveCall.NO_PARENT) {
      return false;
    }
    long sinceMs = (span.sentAt() - CLOCK_SKEW_NANOS) / Times.MILLISECOND;
    for (int i = earlier.size() - 1; i >= 0 && earlier.get(i).lastMs >= sinceMs; i--) {
      if (Arrays.binarySearch(ids.apply(earlier.get(i)), id) >= 0) {
        return true;
      }
    }
    return false;
  }

  private static long[] sorted(Set<Long> ids) {
    return ids.stream().mapToLong(id -> id).sorted().toArray();
  }
}
