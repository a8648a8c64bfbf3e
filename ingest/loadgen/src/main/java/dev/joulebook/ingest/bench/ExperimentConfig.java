package dev.joulebook.ingest.bench;

import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.config.Values;
import dev.joulebook.ingest.sweep.ServerConfig;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of an experiment, but for those of its endpoint and its workload. */
record ExperimentConfig(
    @Nullable String run,
    @Nullable Tree contract,
    @Nullable Path meters,
    @Nullable Values serverMetrics,
    @Nullable Tree gauge,
    @Nullable Tree matrix,
    @Nullable ServerConfig server,
    @Nullable Path tokenizer,
    @Nullable Values concurrency,
    @Nullable Values rate,
    @Nullable String arrivals,
    @Nullable Path trace,
    @Nullable Values speed,
    @Nullable String rules,
    @Nullable Boolean findMax,
    @Nullable Boolean drainWarmup,
    @Range(least = 1, most = 1_000_000) @Nullable Long maxConcurrency,
    @Range(least = 1, most = 1e18) @Nullable Long requests,
    @Range(least = 0.001, most = 1e7) @Nullable Double duration,
    @Range(most = 86_400) @Nullable Double warmup,
    @Range(most = 86_400) @Nullable Double idle,
    @Range(most = 86_400) @Nullable Double drain,
    @Range(most = 100) @Nullable Long retries,
    @Range(least = 1, most = 1000) @Nullable Long repeat,
    @Range(least = -0x1p63, most = 0x1p63) @Nullable Long seed) {
  ExperimentConfig {
    if (Stream.of(concurrency, rate, trace, rules).filter(Objects::nonNull).count() > 1) {
      throw new BadInputException(
          "concurrency, rate, trace and rules are different experiments; give one of them");
    }
    if (matrix != null && server == null) {
      throw new BadInputException(
          "matrix needs a server to take its values; add server: {start: [PROGRAM, ARGUMENT, ...]}");
    }
    if (rate == null) {
      Keys.refuse("arrivals", arrivals);
    }
    if (trace == null) {
      Keys.refuse("speed", speed);
    }
    if (rate != null || trace != null || (rules == null && !Boolean.TRUE.equals(findMax))) {
      Keys.refuse("max_concurrency", maxConcurrency);
    }
  }
}
