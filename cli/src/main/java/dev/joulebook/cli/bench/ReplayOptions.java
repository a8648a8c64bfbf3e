package dev.joulebook.cli.bench;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.HistoryOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.files.Disk;
import dev.joulebook.ingest.bench.Experiment;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Json;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.history.Replay;
import dev.joulebook.warehouse.history.ServicePeriod;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Turns a service's calls into the trace of an experiment. */
final class ReplayOptions {
  /** The size of the blocks by which a Mooncake trace marks a shared prefix. */
  private static final double BLOCK_TOKENS = 512;

  @Option(
      names = "--replay",
      paramLabel = "SERVICE",
      order = 59,
      description = "Replay the arrivals and lengths of a service's calls, as a trace.")
  @Nullable String service;

  @Mixin HistoryOptions history;

  /** What {@code maker} makes of the reader, whose trace is the replay if one was asked for. */
  Experiment experiment(ConfigReader reader, CommonOptions common, Supplier<Experiment> maker)
      throws IOException {
    if (service == null) {
      history.refuseWithout("--replay");
      return maker.get();
    }
    for (String key :
        List.of(
            "concurrency",
            "rate",
            "trace",
            "rules",
            "classes",
            "prompts",
            "input_tokens",
            "output_tokens")) {
      if (reader.tree().values().get(key) != null) {
        throw new BadInputException("--replay sets the arrivals and the lengths; leave out " + key);
      }
    }
    ServicePeriod period;
    Replay replay;
    try (Database database = common.database()) {
      period = ServicePeriod.of(database, service, history.from, history.to);
      replay = new Replay(database, period);
    }
    try (StatusLine status = common.status()) {
      replay.notes().forEach(status::note);
    }
    Path folder = Files.createTempDirectory("joulebook-");
    try {
      // The file's name becomes the runs' dataset.
      String name = "replay-%.100s-%s-%s".formatted(service, period.from(), period.to());
      reader.override(
          "trace",
          write(
                  replay.arrivals(),
                  folder.resolve(name.replace(":", "").replaceAll("[^\\w.-]", "_")))
              .toString());
      return maker.get();
    } finally {
      Disk.deleteTree(folder);
    }
  }

  private static Path write(List<Replay.Arrival> arrivals, Path file) throws IOException {
    long start = arrivals.get(0).sentAt();
    try (Writer lines = Files.newBufferedWriter(file)) {
      for (Replay.Arrival arrival : arrivals) {
        long shared =
            Math.round(Math.min(arrival.cachedTokens(), arrival.inputTokens()) / BLOCK_TOKENS);
        lines.write(
            Json.write(
                    Map.of(
                        "timestamp", (arrival.sentAt() - start) / 1e6,
                        "input_length", arrival.inputTokens(),
                        "output_length", arrival.outputTokens(),
                        "hash_ids", LongStream.range(0, shared).boxed().toList()))
                + "\n");
      }
    }
    return file;
  }
}
