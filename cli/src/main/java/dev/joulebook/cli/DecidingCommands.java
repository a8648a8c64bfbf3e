package dev.joulebook.cli;

import java.util.List;

/** The commands that turn results into decisions. */
final class DecidingCommands {
  static final List<Class<?>> ALL = List.of();

  private DecidingCommands() {}
}
