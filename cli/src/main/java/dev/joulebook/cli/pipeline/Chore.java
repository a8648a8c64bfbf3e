package dev.joulebook.cli.pipeline;

import java.util.List;

/**
 * Upkeep that only the holder of the warehouse's lock may do. It is plain text, so that a command
 * can hand it to serve.
 *
 * @param run the run to delete; empty for the others
 */
public record Chore(Kind kind, String run) {
  /** One for each command. */
  public enum Kind {
    COMPACT,
    DELETE,
    DOCTOR
  }

  /** What was done, and what is wrong and stays so. */
  public record Outcome(List<String> done, List<String> problems) {}
}
