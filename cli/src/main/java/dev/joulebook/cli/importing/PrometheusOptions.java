package dev.joulebook.cli.importing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.cli.options.PrometheusLogin;
import dev.joulebook.ingest.importing.Progress;
import dev.joulebook.ingest.importing.power.PrometheusHistory;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options with which {@code import} fetches power history from a Prometheus server. */
final class PrometheusOptions {
  @Option(
      names = "--prometheus",
      paramLabel = "URL",
      description = "Fetch GPUs' power, holders and utilization from this Prometheus server.")
  @Nullable String url;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "The start of the history to fetch.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME", description = "Its end (default: now).")
  @Nullable String until;

  @Option(
      names = "--query",
      paramLabel = "SELECTOR",
      description =
          "The series to fetch (default: the power, energy and utilization of NVIDIA's and AMD's exporters).")
  @Nullable String selector;

  @Mixin PrometheusLogin login;

  @Option(
      names = "--unit",
      paramLabel = "UNIT",
      description =
          "The unit of series or columns whose name gives none, such as W, kWh or EUR/MWh.")
  @Nullable String unit;

  boolean isAsked() {
    if (url == null && (login.isGiven() || since != null || until != null || selector != null)) {
      throw new BadInputException(
          "--since, --until, --query and the options of a login go with --prometheus URL");
    }
    return url != null;
  }

  /** Saves the history in a file, as a power log. */
  void fetch(Path file, @Nullable ZoneId zone, Progress progress) throws IOException {
    if (since == null) {
      throw new BadInputException("--prometheus needs --since, such as --since 2026-03-01");
    }
    long now = Times.nanos(Instant.now());
    PrometheusHistory.of(requireNonNull(url), selector, login.access())
        .save(
            time("--since", since, zone),
            until == null ? now : time("--until", until, zone),
            file,
            progress);
  }

  private static long time(String option, String text, @Nullable ZoneId zone) {
    try {
      return Times.parseDayOrTime(text, zone);
    } catch (BadInputException bad) {
      throw bad.at(option);
    }
  }
}
