package dev.joulebook.cli;

import dev.joulebook.cli.pipeline.Chore;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "delete",
    description =
        "Remove a run for good: its events, its results, and the readings that were its alone.")
final class DeleteCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RUN")
  String run = "";

  @Mixin Caretaking caretaking;

  @Override
  public Integer call() throws IOException, InterruptedException {
    return caretaking.perform(new Chore(Chore.Kind.DELETE, run));
  }
}
