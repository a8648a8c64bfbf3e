package dev.joulebook.dashboards.answers;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How much worse than A a candidate may be, in percent.
 *
 * @param defaultPct the threshold of the default metrics, which count only if none is chosen
 * @param chosenPct metrics by their {@link #metric} names, each with its threshold
 */
public record Gate(@Nullable Double defaultPct, Map<String, Double> chosenPct) {
  private static final Map<String, String> SHORT_NAMES =
      Map.of(
          "throughput", "output_tokens_per_s",
          "goodput", "useful_tokens_per_s",
          "success_rate", "ok_share",
          "energy", "joules_per_output_token",
          "cost", "cost_per_million_useful_tokens");

  static final List<String> METRICS =
      Stream.concat(
              Stream.concat(SHORT_NAMES.values().stream(), Stream.of("wh_per_successful_task")),
              Stream.of("ttft", "tpot", "itl", "e2e")
                  .flatMap(
                      latency ->
                          Stream.of("p50", "p95", "p99", "p999")
                              .map(tail -> latency + "_" + tail + "_ms")))
          .sorted()
          .toList();

  /** A metric's column name, from that or a short form of it such as {@code ttft_p95}. */
  public static String metric(String typed) {
    String word = typed.strip().toLowerCase(Locale.ROOT).replaceAll("[ -]", "_").replace(".", "");
    String name =
        METRICS.contains(word + "_ms") ? word + "_ms" : SHORT_NAMES.getOrDefault(word, word);
    if (!METRICS.contains(name)) {
      List<String> known =
          Stream.concat(METRICS.stream(), SHORT_NAMES.keySet().stream().sorted()).toList();
      throw new BadInputException(
          "the metric %s is unknown; did you mean %s? (docs/gate.md lists them all)"
              .formatted(Words.quote(typed), Words.nearest(word, known)));
    }
    return name;
  }

  /** As the macros take it. */
  Object argument() {
    return chosenPct.isEmpty() ? requireNonNullElse(defaultPct, 0.0) : chosenPct;
  }
}
