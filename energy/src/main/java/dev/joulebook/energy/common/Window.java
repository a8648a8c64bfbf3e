package dev.joulebook.energy.common;

import dev.joulebook.model.Times;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A span of Unix nanoseconds, edges included. */
public record Window(long start, long end) {
  /** In order, with those that overlap or touch joined. */
  public static List<Window> union(Stream<Window> windows) {
    List<Window> joined = new ArrayList<>();
    windows
        .sorted(Comparator.comparingLong(Window::start))
        .forEachOrdered(window -> append(window, joined));
    return joined;
  }

  /** Adds a window that starts no earlier than the last of a union. */
  public static void append(Window window, List<Window> union) {
    Window last = union.isEmpty() ? null : union.get(union.size() - 1);
    if (last != null && window.start <= last.end) {
      union.set(union.size() - 1, new Window(last.start, Math.max(last.end, window.end)));
    } else {
      union.add(window);
    }
  }

  /** The part of a span that lies in this window, which it must overlap. */
  public Window cut(long from, long to) {
    return new Window(Math.max(from, start), Math.min(to, end));
  }

  public long nanos() {
    return end - start;
  }

  public double seconds() {
    return Times.seconds(nanos());
  }

  public boolean contains(long instant) {
    return instant >= start && instant <= end;
  }

  public long overlap(long from, long to) {
    return Math.max(0, Math.min(to, end) - Math.max(from, start));
  }

  @Override
  public String toString() {
    return Times.instant(start) + " to " + Times.instant(end);
  }
}
