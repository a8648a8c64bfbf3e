package dev.joulebook.cli.query;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.FormatOption;
import dev.joulebook.cli.terminal.RunPage;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "Show one run: contract, operating point, energy, cost and flags.")
public final class ShowCommand implements Runnable {
  @Parameters(paramLabel = "RUN")
  String run = "";

  @Mixin FormatOption output;
  @Mixin CommonOptions common;

  @Override
  public void run() {
    try (Database database = common.open()) {
      String known = new StoredRuns(database).require(run);
      database.narrowRequestsTo(known);
      new RunPage(database, common.out(), known).print(output.format);
    }
  }
}
