package dev.joulebook.server.supervision;

import dev.joulebook.model.Times;
import dev.joulebook.server.runtime.ServerClock;

/**
 * When the archive job is asked for a checkpoint between its own. Each one costs files and a
 * commit, so they come every second only for a while after a sign that someone waits. Any thread
 * may call.
 */
final class CheckpointPace {
  /** Long enough for a run's last readings to follow its end. */
  private static final long BRISK_NANOS = 20 * Times.SECOND;

  /** Under a second, so that a caller who asks once a second is never too early. */
  private static final long STEP_NANOS = 900 * Times.MILLISECOND;

  private final ServerClock clock;
  private long briskUntil;
  private long nextStep;

  CheckpointPace(ServerClock clock) {
    this.clock = clock;
    nextStep = clock.nanoTime();
    briskUntil = nextStep + BRISK_NANOS;
  }

  /** Someone waited at that instant. */
  synchronized void demand(long instant) {
    briskUntil += Math.max(0, instant + BRISK_NANOS - briskUntil);
  }

  synchronized boolean isBrisk() {
    return clock.nanoTime() - briskUntil < 0;
  }

  /** Whether to ask now; if so, the next time is a step later. */
  synchronized boolean takeTurn() {
    long now = clock.nanoTime();
    if (!isBrisk() || now - nextStep < 0) {
      return false;
    }
    nextStep = now + STEP_NANOS;
    return true;
  }
}
