package dev.joulebook.ingest.importing;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.PowerSample;
import java.time.Instant;
import java.util.List;

/** A stretch of Unix nanoseconds, edges included. */
record Span(long start, long end) {
  static Span of(List<PowerSample> samples) {
    return new Span(
        samples.stream().mapToLong(PowerSample::sampledAt).min().orElseThrow(),
        samples.stream().mapToLong(PowerSample::sampledAt).max().orElseThrow());
  }

  boolean overlaps(Span other) {
    return start < other.end && other.start < end;
  }

  boolean contains(long instant) {
    return instant >= start && instant <= end;
  }

  Span widened(long nanos) {
    return new Span(start - nanos, end + nanos);
  }

  @Override
  public String toString() {
    return second(start) + " to " + second(end);
  }

  private static Instant second(long nanos) {
    return Instant.ofEpochSecond(nanos / Times.SECOND);
  }
}
