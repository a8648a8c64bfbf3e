package dev.joulebook.cli.maintenance;

import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.warehouse.archive.StoredRuns;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "delete",
    description =
        "Remove a run for good: its events, its results, and the readings that were its alone.")
public final class DeleteCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RUN")
  String run = "";

  @Mixin MaintenanceOptions maintenance;

  @Override
  public Integer call() throws IOException, InterruptedException {
    return maintenance.perform(
        (pipeline, status) -> {
          // Or the next command would store what a journal still holds of the run.
          WriteOptions.recoverJournals(maintenance.common.journals(), pipeline, status);
          pipeline.reserve(List.of(run), false);
          new StoredRuns(pipeline.database()).require(run);
          pipeline.delete(List.of(Deletion.of(Deletion.Scope.RUN, run)));
          return new MaintenanceTask.Outcome(List.of("deleted run " + run), List.of());
        });
  }
}
