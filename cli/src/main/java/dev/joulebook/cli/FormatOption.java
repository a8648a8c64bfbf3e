package dev.joulebook.cli;

import dev.joulebook.dashboards.terminal.Format;
import picocli.CommandLine.Option;

/** The option of commands that print a table. */
final class FormatOption {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      order = 80,
      description = "table (the default), csv, json or markdown.")
  Format format = Format.TABLE;
}
