package dev.joulebook.cli.maintenance;

import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.model.Words;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.warehouse.archive.StoredRuns;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "recompute",
    description =
        "Settle every run and hour again from the archive; only a changed result gets a revision.")
public final class RecomputeCommand implements Callable<Integer> {
  @Mixin WriteOptions writing;

  @Override
  public Integer call() throws IOException, InterruptedException {
    writing.common.requireWarehouse();
    try (StatusLine status = writing.common.status()) {
      writing.applyToStored(
          status,
          pipeline -> {
            pipeline.perform(MaintenanceTask.RECOMPUTE).done().forEach(status::note);
            status.note(
                "recomputed "
                    + Words.count(new StoredRuns(pipeline.database()).names().size(), "run"));
            return List.of();
          });
    }
    return 0;
  }
}
