package dev.joulebook.cli.options;

import dev.joulebook.model.BadInputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which part of a service's history a command takes. */
public final class HistoryOptions {
  @Option(
      names = "--from",
      paramLabel = "TIME",
      order = 60,
      description =
          "The start of the service's period: a date or a time, in UTC unless it has an offset (default: four weeks before its end).")
  public @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      order = 61,
      description = "Its end, which is left out (default: after the last call).")
  public @Nullable String to;

  /** For a command that was not given the option which names the service. */
  public void refuseWithout(String option) {
    if (from != null || to != null) {
      throw new BadInputException("--from and --to go with " + option);
    }
  }
}
