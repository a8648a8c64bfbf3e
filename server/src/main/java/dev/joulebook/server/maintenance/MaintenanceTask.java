package dev.joulebook.server.maintenance;

import java.util.List;

/** Work that only the holder of the warehouse's lock may do; a command can hand it to serve. */
public enum MaintenanceTask {
  COMPACT,
  /** Applies the deletions that are archived. */
  DELETE,
  DOCTOR,
  /** Settles every run and hour again. */
  RECOMPUTE;

  /** What was done, and what is wrong and stays so. */
  public record Outcome(List<String> done, List<String> problems) {
    public static final Outcome NOTHING = new Outcome(List.of(), List.of());
  }
}
