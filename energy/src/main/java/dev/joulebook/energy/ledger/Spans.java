package dev.joulebook.energy.ledger;

import dev.joulebook.model.Times;
import dev.joulebook.model.result.HostHour;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some spans of an hour, in nanoseconds from its start. */
final class Spans {
  /** Each start is followed by its end. */
  private final long[] edges;

  /** For null, the whole hour: format 2 did not store them. */
  Spans(@Nullable List<Integer> edgesMs) {
    edges =
        edgesMs == null
            ? new long[] {0, HostHour.NANOS}
            : edgesMs.stream().mapToLong(ms -> ms * Times.MILLISECOND).toArray();
  }

  long overlap(long from, long to) {
    long nanos = 0;
    for (int i = 0; i < edges.length && edges[i] < to; i += 2) {
      nanos += Math.max(0, Math.min(to, edges[i + 1]) - Math.max(from, edges[i]));
    }
    return nanos;
  }

  /** The first start or end after an instant, or else the end of the hour. */
  long nextEdge(long instant) {
    int found = Arrays.binarySearch(edges, instant + 1);
    int next = found >= 0 ? found : -found - 1;
    return next < edges.length ? edges[next] : HostHour.NANOS;
  }
}
