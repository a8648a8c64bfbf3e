package dev.joulebook.cli.maintenance;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.server.maintenance.MaintenanceTask;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = "Merge small files, and drop duplicates and orphans. No figure changes.")
public final class CompactCommand implements Callable<Integer> {
  @Option(
      names = "--keep-days",
      paramLabel = "DAYS",
      description =
          "From now on, delete raw requests and readings older than this, for good, and freeze their results; all keeps everything again.")
  @Nullable String keepDays;

  @Mixin MaintenanceOptions maintenance;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (keepDays != null && !keepDays.matches("all|[1-9]\\d{0,4}")) {
      throw new BadInputException(
          "--keep-days " + Words.quote(keepDays) + " is neither a number of days from 1 nor all");
    }
    return maintenance.perform(
        (pipeline, status) -> {
          if (keepDays != null) {
            pipeline.keepDays(keepDays.equals("all") ? 0 : Integer.parseInt(keepDays));
          }
          return pipeline.perform(MaintenanceTask.COMPACT);
        });
  }
}
