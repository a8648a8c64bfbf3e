package dev.joulebook.model.result;

/**
 * What came of the work that some energy went into. Stored sums hold its place, so a new one goes
 * last.
 */
public enum WorkOutcome {
  /** An attempt whose answer counts towards a successful task. */
  USEFUL,
  /** An attempt of a step that was tried more than once, and that is not the one that stands. */
  RETRIED,
  /** Part of a task that was answered in full, but not within its limits. */
  LATE,
  /** Part of a task that ended in an error or a wrong answer. */
  FAILED,
  /** In flight during the window, but of warm-up or of a task that ends outside it. */
  UNCOUNTED,
  /** No request was in flight. */
  IDLE
}
