package dev.joulebook.energy;

import dev.joulebook.model.Times;

/** A span of Unix nanoseconds, edges included. */
record Window(long start, long end) {
  long nanos() {
    return end - start;
  }

  double seconds() {
    return Times.seconds(nanos());
  }

  boolean contains(long instant) {
    return instant >= start && instant <= end;
  }

  long overlap(long from, long to) {
    return Math.max(0, Math.min(to, end) - Math.max(from, start));
  }

  @Override
  public String toString() {
    return Times.instant(start) + " to " + Times.instant(end);
  }
}
