package dev.joulebook.ingest.gauges;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Gauge;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a gauge follows from a server's metrics.
 *
 * @param per the counter whose rise divides that of {@code metric}
 */
public record GaugeFormula(
    String name, String metric, boolean rate, @Nullable String per, double divisor) {
  private static final String METRIC = "([a-zA-Z_:][\\w:]*)";
  private static final Pattern RATE = Pattern.compile("rate\\( *" + METRIC + " *\\)");
  private static final Pattern QUOTIENT =
      Pattern.compile(METRIC + "(?: */ *(?:" + METRIC + "|([1-9]\\d{0,14})))?");
  private static final Set<String> FRACTIONS =
      Set.of(
          Gauge.KV_CACHE_USAGE,
          Gauge.PREFIX_CACHE_HIT_RATE,
          Gauge.SPECULATIVE_ACCEPTANCE,
          Gauge.GPU_UTILIZATION,
          Gauge.THROTTLED);

  /** By kind of server. Of a gauge's formulas, the first whose metrics are there counts. */
  public static final Map<String, List<GaugeFormula>> BUILT_IN =
      Collections.unmodifiableMap(
          new TreeMap<>(
              Map.of(
                  "vllm",
                      lines(
                          """
              requests_waiting=vllm:num_requests_waiting
              requests_running=vllm:num_requests_running
              kv_cache_usage=vllm:kv_cache_usage_perc
              kv_cache_usage=vllm:gpu_cache_usage_perc
              preemptions=rate(vllm:num_preemptions_total)
              prefix_cache_hit_rate=vllm:prefix_cache_hits_total / vllm:prefix_cache_queries_total
              speculative_acceptance=vllm:spec_decode_num_accepted_tokens_total / vllm:spec_decode_num_draft_tokens_total
              """),
                  "sglang",
                      lines(
                          """
              requests_waiting=sglang:num_queue_reqs
              requests_running=sglang:num_running_reqs
              kv_cache_usage=sglang:token_usage
              preemptions=rate(sglang:num_retracted_requests_total)
              prefix_cache_hit_rate=sglang:cache_hit_rate
              speculative_acceptance=sglang:spec_accept_rate
              """),
                  "llama.cpp",
                      lines(
                          """
              requests_waiting=llamacpp:requests_deferred
              requests_running=llamacpp:requests_processing
              """),
                  "tensorrt-llm",
                      lines(
                          """
              requests_waiting=trtllm_num_requests_waiting
              requests_running=trtllm_num_requests_running
              kv_cache_usage=trtllm_kv_cache_utilization
              """))));

  /** Those of every kind of server. */
  public static List<GaugeFormula> builtIn() {
    return BUILT_IN.values().stream().flatMap(List::stream).toList();
  }

  /** Reads {@code NAME=FORMULA}. */
  public static GaugeFormula parse(String assignment) {
    String[] sides = assignment.split("=", 2);
    return parse(sides[0].strip(), sides.length < 2 ? "" : sides[1]);
  }

  public static GaugeFormula parse(String name, String formula) {
    if (!name.matches("[a-z][a-z0-9_]{0,63}")) {
      throw new BadInputException(
          "a gauge is named %s; use lower-case letters, digits and _, as in requests_waiting"
              .formatted(Words.quote(name)));
    }
    Matcher rate = RATE.matcher(formula.strip());
    if (rate.matches()) {
      return new GaugeFormula(name, rate.group(1), true, null, 1);
    }
    Matcher quotient = QUOTIENT.matcher(formula.strip());
    if (!quotient.matches()) {
      throw new BadInputException(
          "the gauge %s is %s; write METRIC, METRIC / 100, rate(COUNTER) or COUNTER / COUNTER"
              .formatted(name, Words.quote(formula)));
    }
    double divisor = quotient.group(3) == null ? 1 : Double.parseDouble(quotient.group(3));
    return new GaugeFormula(name, quotient.group(1), false, quotient.group(2), divisor);
  }

  boolean isFraction() {
    return FRACTIONS.contains(name);
  }

  private static List<GaugeFormula> lines(String text) {
    return text.lines().map(GaugeFormula::parse).toList();
  }
}
