package dev.joulebook.cli;

import java.util.List;

/** The commands that turn results into decisions. */
final class DecidingCommands {
  static final List<Class<?>> ALL =
      List.of(CurveCommand.class, CheckCommand.class, CompareCommand.class, PlanCommand.class);

  private DecidingCommands() {}
}
