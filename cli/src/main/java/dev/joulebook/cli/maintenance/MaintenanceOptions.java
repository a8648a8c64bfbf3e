package dev.joulebook.cli.maintenance;

import dev.joulebook.cli.options.ClusterOptions;
import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.model.Words;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.pipeline.Pipeline;
import java.io.IOException;
import picocli.CommandLine.Mixin;

/** What the maintenance commands share. */
final class MaintenanceOptions {
  private static final int GATE_FAILED = 3;

  @Mixin CommonOptions common;
  @Mixin ClusterOptions clusters;

  /** Work on an open pipeline. */
  @FunctionalInterface
  interface Work {
    MaintenanceTask.Outcome on(Pipeline pipeline, StatusLine status)
        throws IOException, InterruptedException;
  }

  int perform(MaintenanceTask task) throws IOException, InterruptedException {
    return perform((pipeline, status) -> pipeline.perform(task));
  }

  /** Prints the outcome, and returns the exit status. */
  int perform(Work work) throws IOException, InterruptedException {
    common.requireWarehouse();
    MaintenanceTask.Outcome outcome;
    try (StatusLine status = common.status();
        Pipeline pipeline = common.pipeline(clusters.clusters(), status, false)) {
      outcome = work.on(pipeline, status);
    }
    outcome.done().forEach(line -> common.out().println(Words.safe(line)));
    outcome.problems().forEach(line -> common.out().println(Words.safe("! " + line)));
    return outcome.problems().isEmpty() ? 0 : GATE_FAILED;
  }
}
