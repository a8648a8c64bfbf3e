package dev.joulebook.model.table;

import dev.joulebook.model.event.Service;
import dev.joulebook.model.result.HostHour;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells the settle job to judge and add up the tasks that ended in some minutes.
 *
 * @param revision above that of any of those minutes
 * @param cohorts the minutes, by service
 * @param calls each call once: those that ended in the minutes, and the others of their tasks
 * @param slices unless there are none, they divide all time, and no task has several calls
 */
public record CohortOrder(
    int revision,
    long sequence,
    Map<String, Set<Long>> cohorts,
    List<Service> services,
    List<RowSelection> calls,
    List<Slice> slices)
    implements Serializable {
  /** Marks the calls that a verdict passes. */
  public static final int PASSED = 0;

  /** Marks those that one fails. */
  public static final int FAILED = 1;

  /** Marks those whose task has other calls too. */
  public static final int SHARED = 2;

  /** How a task is cut into pieces depends on no call that ends further away than this. */
  public static final long TASK_REACH_NANOS = 3 * HostHour.NANOS;

  /**
   * Minutes whose calls are few enough to be added up in one place.
   *
   * @param stretches by file, where those calls lie
   */
  public record Slice(long since, long until, Map<String, Stretch> stretches)
      implements Serializable {
    public boolean contains(long instant) {
      return instant >= since && instant < until;
    }
  }

  /** The rows of a file from one position up to another. */
  public record Stretch(int from, int to) implements Serializable {
    public Stretch joined(Stretch other) {
      return new Stretch(Math.min(from, other.from), Math.max(to, other.to));
    }
  }

  public boolean has(String service, long cohort) {
    return cohorts.getOrDefault(service, Set.of()).contains(cohort);
  }
}
