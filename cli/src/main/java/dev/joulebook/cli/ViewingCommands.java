package dev.joulebook.cli;

import java.util.List;

/** The commands that show what a warehouse holds. */
final class ViewingCommands {
  static final List<Class<?>> ALL =
      List.of(RunsCommand.class, ShowCommand.class, SqlCommand.class, ReportCommand.class);

  private ViewingCommands() {}
}
