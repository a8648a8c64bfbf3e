package dev.joulebook.ingest.load;

import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.event.Phase;
import java.util.Iterator;

/**
 * One stretch of load. It stops starting tasks at {@code mostTasks}, or once both its duration and
 * {@code leastTasks} are reached, and then lets the tasks under way finish.
 *
 * @param users of a closed loop; 0 starts each task when it is due, whatever the server does
 * @param drainNanos how long to wait for those tasks before cancelling them
 * @param keepText whether every answer's text is needed
 * @param warmupNanos if above 0, the duration is that of a {@link SteadyWindow}, which opens no
 *     sooner than this, and the load runs on through it
 */
public record Stage(
    Phase phase,
    int users,
    Iterator<Task> tasks,
    long durationNanos,
    long leastTasks,
    long mostTasks,
    long drainNanos,
    int retries,
    boolean keepText,
    long warmupNanos) {
  /** Stands for no limit, and leaves room to add it to an instant. */
  public static final long UNLIMITED = Long.MAX_VALUE / 4;

  /** One that is of one phase throughout. */
  public Stage(
      Phase phase,
      int users,
      Iterator<Task> tasks,
      long durationNanos,
      long leastTasks,
      long mostTasks,
      long drainNanos,
      int retries,
      boolean keepText) {
    this(
        phase,
        users,
        tasks,
        durationNanos,
        leastTasks,
        mostTasks,
        drainNanos,
        retries,
        keepText,
        0);
  }
}
