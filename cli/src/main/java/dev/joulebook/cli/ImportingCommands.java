package dev.joulebook.cli;

import java.util.List;

/** The commands that bring runs in, take them out, and describe them. */
final class ImportingCommands {
  static final List<Class<?>> ALL =
      List.of(ImportCommand.class, AmendCommand.class, ExportCommand.class);

  private ImportingCommands() {}
}
