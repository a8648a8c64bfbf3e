package dev.joulebook.model.event;

import dev.joulebook.model.table.Identity;

/**
 * A grader's word on a task of a production service. It is sent as a {@code verdict} that names a
 * service in the place of a run.
 *
 * @param service {@link #ANY_SERVICE} where the grader knows only the response
 * @param task the task, id or response id of a call
 */
public record ServiceVerdict(
    @Identity String service, @Identity String task, boolean passed, int version)
    implements FlatEvent {
  public static final String ANY_SERVICE = "*";
}
