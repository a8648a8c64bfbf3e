package dev.joulebook.server.supervision;

import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.model.Times;
import dev.joulebook.server.runtime.ServerClock;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Empties the embedded broker's log up to what was archived some minutes ago. Its topic has no time
 * limit, so an event that is not archived is never dropped, however long serve is away.
 */
public final class LogTruncation {
  private static final long PERIOD_NANOS = 600 * Times.SECOND;

  private final ServerClock clock;
  private final Supplier<Map<Integer, Long>> catalogOffsets;
  private Map<Integer, Long> archived = Map.of();
  private long next;

  public LogTruncation(Supplier<Map<Integer, Long>> catalogOffsets, ServerClock clock) {
    this.clock = clock;
    next = clock.nanoTime();
    this.catalogOffsets = catalogOffsets;
  }

  public void step(TopicAdmin admin) {
    if (clock.nanoTime() - next >= 0) {
      next = clock.nanoTime() + PERIOD_NANOS;
      try {
        admin.deleteBefore(archived);
        archived = catalogOffsets.get();
      } catch (IllegalStateException unreachable) {
        // Health reports a broker in trouble; the log is only longer until the next time.
      }
    }
  }
}
