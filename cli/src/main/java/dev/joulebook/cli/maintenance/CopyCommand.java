package dev.joulebook.cli.maintenance;

import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseCopy;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "copy",
    description =
        "Copy a warehouse as it is at one moment, also while serve runs: a backup, or a move between a folder and S3. Run it again to resume or refresh the copy.")
public final class CopyCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "FROM",
      description = "A warehouse's folder, or s3://BUCKET/PREFIX.")
  String from = "";

  @Parameters(
      index = "1",
      paramLabel = "TO",
      description = "An empty place, or an earlier copy of FROM.")
  String to = "";

  @Option(names = "--verbose", description = "Show logs and stack traces.")
  boolean verbose;

  @Override
  public Integer call() throws IOException {
    Warehouse target = Warehouse.at(to);
    WarehouseCopy.Outcome outcome;
    try (StatusLine status =
        new StatusLine(
            spec.commandLine().getErr(), Boolean.getBoolean("joulebook.terminal") && !verbose)) {
      outcome =
          new WarehouseCopy(
                  Warehouse.at(from), target, (done, total) -> status.step("Copying", done, total))
              .run();
    }
    spec.commandLine()
        .getOut()
        .println(
            Words.safe(
                "copied %s; %s now holds %s of %s MB"
                    .formatted(
                        Words.count(outcome.newFiles(), "file"),
                        target.location(),
                        Words.count(outcome.files(), "file"),
                        Numbers.rounded(outcome.bytes() / 1e6))));
    return 0;
  }
}
