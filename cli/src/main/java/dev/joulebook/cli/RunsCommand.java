package dev.joulebook.cli;

import dev.joulebook.dashboards.terminal.Headlines;
import dev.joulebook.warehouse.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "runs", description = "List every run with its headline figures.")
final class RunsCommand implements Runnable {
  @Mixin FormatOption output;
  @Mixin Common common;

  @Override
  public void run() {
    try (Database database = common.database()) {
      new Headlines(database, common.out()).printAll(output.format);
    }
  }
}
