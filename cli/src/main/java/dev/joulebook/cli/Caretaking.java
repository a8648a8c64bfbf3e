package dev.joulebook.cli;

import dev.joulebook.cli.pipeline.Chore;
import dev.joulebook.cli.pipeline.Pipeline;
import dev.joulebook.dashboards.terminal.Text;
import java.io.IOException;
import picocli.CommandLine.Mixin;

/** What the commands of upkeep share. */
final class Caretaking {
  private static final int GATE_FAILED = 3;

  @Mixin Common common;
  @Mixin ClusterOptions clusters;

  /** Prints the outcome, and returns the exit status. */
  int perform(Chore chore) throws IOException, InterruptedException {
    Writing.requireWarehouse(common.warehouse());
    Chore.Outcome outcome;
    try (StatusLine status = common.status();
        Pipeline pipeline = Pipeline.open(common.warehouse(), clusters.clusters(), status, false)) {
      outcome = pipeline.perform(chore);
    }
    outcome.done().forEach(line -> common.out().println(Text.safe(line)));
    outcome.problems().forEach(line -> common.out().println(Text.safe("! " + line)));
    return outcome.problems().isEmpty() ? 0 : GATE_FAILED;
  }
}
