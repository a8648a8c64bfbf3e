package dev.joulebook.ingest.workload;

import dev.joulebook.ingest.config.Range;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of one class of task: an entry of {@code classes}, or else the experiment's own. */
public record TaskConfig(
    @Nullable String name,
    @Range(least = 1e-9, most = 1e9) @Nullable Double weight,
    @Range(most = 1) @Nullable Double sharedPrefix,
    @Range(least = 1, most = 1000) @Nullable Long turns,
    @Nullable String check,
    @Nullable Path prompts,
    @Nullable List<Step> steps,
    @Nullable String inputTokens,
    @Nullable String outputTokens,
    @Nullable Boolean history,
    @Range(most = 3600) @Nullable Double pauseS) {

  /** One request of a task. */
  public record Step(
      @Nullable String inputTokens,
      @Nullable String outputTokens,
      @Nullable Boolean history,
      @Range(most = 3600) @Nullable Double pauseS) {}

  /** Every turn of a task that lists no steps. */
  Step turn() {
    return new Step(inputTokens, outputTokens, history, pauseS);
  }
}
