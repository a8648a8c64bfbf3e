package dev.joulebook.cli.pipeline;

import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.model.Times;
import java.util.Map;

/**
 * Empties the embedded broker's log up to what was archived some minutes ago. Its topic has no time
 * limit, so an event that is not archived is never dropped, however long serve is away.
 */
final class LogTrim {
  private static final long PERIOD_NANOS = 600 * Times.SECOND;

  private final String group;
  private Map<Integer, Long> archived = Map.of();
  private long next = System.nanoTime();

  LogTrim(String group) {
    this.group = group;
  }

  void step(TopicAdmin admin) {
    if (System.nanoTime() - next >= 0) {
      next = System.nanoTime() + PERIOD_NANOS;
      try {
        admin.deleteBefore(archived);
        archived = admin.committedOffsets(group);
      } catch (IllegalStateException unreachable) {
        // Health reports a broker in trouble; the log is only longer until the next time.
      }
    }
  }
}
