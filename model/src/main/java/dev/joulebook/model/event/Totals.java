package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import java.util.SortedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A tool's summary of a run whose requests are unknown or cannot be placed in time.
 *
 * @param latenciesMs the tool's latency statistics under our column names, such as ttft_p95_ms
 */
public record Totals(
    String run,
    @Nullable Double durationS,
    @Nullable Long attempts,
    @Nullable Long okRequests,
    @Nullable Long inputTokens,
    @Nullable Long outputTokens,
    SortedMap<String, Double> latenciesMs,
    int version)
    implements RunFact {
  static final Pattern LATENCY_NAME =
      Pattern.compile("(ttft|tpot|itl|e2e|queue|task)_(mean|p50|p90|p95|p99|p999)_ms");

  public Totals {
    if (attempts != null && okRequests != null && okRequests > attempts) {
      throw new BadInputException("ok_requests is above attempts; attempts include the failures");
    }
    if (durationS != null && !(durationS >= 0 && durationS < 1e9)) {
      throw new BadInputException("duration_s is " + durationS + "; give the run's seconds");
    }
  }
}
