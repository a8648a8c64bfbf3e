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
 */
public record CohortOrder(
    int revision,
    long sequence,
    Map<String, Set<Long>> cohorts,
    List<Service> services,
    List<RowSelection> calls)
    implements Serializable {
  /** Marks the calls that a verdict passes. */
  public static final int PASSED = 0;

  /** Marks those that one fails. */
  public static final int FAILED = 1;

  /** Marks those whose task has other calls too. */
  public static final int SHARED = 2;

  /** How a task is cut into pieces depends on no call that ends further away than this. */
  public static final long TASK_REACH_NANOS = 3 * HostHour.NANOS;

  public boolean has(String service, long cohort) {
    return cohorts.getOrDefault(service, Set.of()).contains(cohort);
  }
}
