package dev.joulebook.cli.agent;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.cli.options.PrometheusLogin;
import dev.joulebook.ingest.importing.power.PrometheusFollower;
import dev.joulebook.ingest.importing.power.PrometheusHistory;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options with which {@code collect} follows a Prometheus server. */
final class FollowOptions {
  @Option(
      names = "--prometheus",
      paramLabel = "URL",
      description = "Follow this Prometheus server for GPUs' power, holders and utilization.")
  @Nullable String url;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Where to begin, in UTC unless it has a zone (default: where it stopped, or else now).")
  @Nullable String since;

  @Option(
      names = "--query",
      paramLabel = "SELECTOR",
      description = "The series to follow (default: those of NVIDIA's and AMD's exporters).")
  @Nullable String selector;

  @Option(
      names = "--delay",
      paramLabel = "SECONDS",
      description = "How long the server may take to store a scrape (default: 60).")
  @Nullable Integer delayS;

  @Mixin PrometheusLogin login;

  Optional<PrometheusHistory> server() {
    if (url == null) {
      if (login.isGiven() || since != null || selector != null || delayS != null) {
        throw new BadInputException(
            "--since, --query, --delay and the options of a login go with --prometheus URL");
      }
      return Optional.empty();
    }
    if (delayS != null && (delayS < 1 || delayS > 86_400)) {
      throw new BadInputException("--delay must be from 1 to 86400");
    }
    return Optional.of(PrometheusHistory.of(url, selector, login.access()));
  }

  /** The position is kept in {@code folder}, apart for each server, tenant and query. */
  PrometheusFollower.Plan plan(PrometheusHistory server, Path folder) {
    return new PrometheusFollower.Plan(
        server,
        start(),
        Duration.ofSeconds(requireNonNullElse(delayS, 60)),
        folder.resolve("prometheus-" + new Fingerprint().add(server.identity()).hex()));
  }

  private @Nullable Long start() {
    try {
      return since == null ? null : Times.parseDayOrTime(since, ZoneOffset.UTC);
    } catch (BadInputException bad) {
      throw bad.at("--since");
    }
  }
}
