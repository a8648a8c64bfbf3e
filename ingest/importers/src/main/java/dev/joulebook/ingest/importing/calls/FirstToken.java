package dev.joulebook.ingest.importing.calls;

import dev.joulebook.model.Times;
import org.jspecify.annotations.Nullable;

/** Decides whether a source's time to first token is a measurement. */
public final class FirstToken {
  /** A call's times may be rounded to milliseconds, or come from two clocks of one process. */
  private static final long SLACK_NANOS = 5 * Times.MILLISECOND;

  private FirstToken() {}

  /** Null for a wait that is absent, zero or longer than the call; the call itself still counts. */
  public static @Nullable Long after(
      @Nullable Double wait, long unitNanos, long sentAt, long endedAt) {
    if (wait == null || wait <= 0 || wait * unitNanos > (double) (endedAt - sentAt + SLACK_NANOS)) {
      return null;
    }
    return Math.min(endedAt, sentAt + Math.round(wait * unitNanos));
  }
}
