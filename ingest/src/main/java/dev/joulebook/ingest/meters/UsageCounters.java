package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.Entry;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Usage;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A server's token and request counters, turned into usage. One thread uses it. */
public final class UsageCounters {
  private static final List<String> FIELDS =
      List.of("output_tokens", "requests", "useful_tokens", "successful_tasks");
  private static final Map<String, Map<String, String>> BUILT_IN =
      new TreeMap<>(
          Map.of(
              "vllm",
                  Map.of(
                      "output_tokens",
                      "vllm:generation_tokens_total",
                      "requests",
                      "vllm:request_success_total"),
              "sglang",
                  Map.of(
                      "output_tokens",
                      "sglang:generation_tokens_total",
                      "requests",
                      "sglang:num_requests_total"),
              "llama.cpp", Map.of("output_tokens", "llamacpp:tokens_predicted_total"),
              "prometheus", Map.of()));

  /**
   * Usage of the time since the last good look, which is empty at the first; or what went wrong.
   */
  public record Outcome(List<Usage> usage, @Nullable String problem) {}

  private final Endpoint endpoint;
  private final String team;
  private final @Nullable String model;
  private final String source;
  private final Duration interval;
  private final Map<String, String> metrics;
  private final Map<String, String> labels;
  private final Set<String> models = new TreeSet<>();
  private Map<String, Double> last = Map.of();
  private @Nullable Double startedAt;
  private @Nullable Long lastAt;

  UsageCounters(Entry entry, String host) {
    String type = entry.required("type").toLowerCase(Locale.ROOT);
    if (!BUILT_IN.containsKey(type)) {
      throw new BadInputException(
          "unknown type %s; use one of %s"
              .formatted(Words.quote(type), String.join(", ", BUILT_IN.keySet())));
    }
    metrics = new HashMap<>(BUILT_IN.get(type));
    for (String field : FIELDS) {
      Optional.ofNullable(entry.text(field)).ifPresent(metric -> metrics.put(field, metric));
    }
    if (!metrics.containsKey("output_tokens")) {
      throw new BadInputException("output_tokens is missing; name the counter that holds them");
    }
    endpoint = new Endpoint(entry, Endpoint.Login.UP_FRONT);
    team = entry.required("team");
    model = type.equals("llama.cpp") ? entry.required("model") : entry.text("model");
    labels = entry.pairs("labels");
    interval = entry.seconds("interval_s", 60);
    // Every host may call its own server localhost.
    source =
        Words.shorten(host + " " + endpoint.label() + (labels.isEmpty() ? "" : " " + labels), 500);
  }

  public String label() {
    return source;
  }

  public Duration interval() {
    return interval;
  }

  /** A failed look loses nothing: the next good one covers its time too. */
  public Outcome read(long now) {
    try {
      return new Outcome(look(now), null);
    } catch (DeviceException failure) {
      return new Outcome(List.of(), failure.getMessage());
    }
  }

  private List<Usage> look(long now) throws DeviceException {
    String reply = endpoint.get(endpoint.uri().getPath().length() > 1 ? "" : "/metrics");
    List<Scrape.Sample> samples =
        Scrape.parse(reply, metrics::containsValue).stream()
            .filter(
                sample ->
                    sample.value() >= 0
                        && labels.entrySet().stream()
                            .allMatch(
                                want ->
                                    sample
                                        .label(want.getKey().toLowerCase(Locale.ROOT))
                                        .equals(Optional.of(want.getValue()))))
            .toList();
    if (samples.stream()
        .noneMatch(sample -> sample.metric().equals(metrics.get("output_tokens")))) {
      throw endpoint.fault(
          "exports no "
              + metrics.get("output_tokens")
              + " yet; check type and labels, and that its metrics are switched on");
    }
    Double started =
        Scrape.parse(reply, "process_start_time_seconds"::equals).stream()
            .map(Scrape.Sample::value)
            .findFirst()
            .orElse(null);
    // One counter that falls shows a restart, in which all of them began again from zero.
    boolean restarted =
        !Objects.equals(started, startedAt)
            || samples.stream()
                .anyMatch(sample -> sample.value() < last.getOrDefault(series(sample), 0.0));
    Map<String, Double> present = new HashMap<>(restarted ? Map.of() : last);
    Map<String, Map<String, Long>> counts = new TreeMap<>();
    for (Scrape.Sample sample : samples) {
      String name =
          model != null
              ? model
              : sample
                  .label("model_name", "model")
                  .orElseThrow(
                      () -> endpoint.fault("labels its counters with no model; give model"));
      long step =
          Math.round(sample.value())
              - Math.round(requireNonNullElse(present.put(series(sample), sample.value()), 0.0));
      counts
          .computeIfAbsent(name, unused -> new HashMap<>())
          .merge(sample.metric(), step, Long::sum);
    }
    Long since = lastAt;
    if (since != null && now <= since) {
      return List.of();
    }
    models.addAll(counts.keySet());
    last = present;
    startedAt = started;
    lastAt = now;
    return since == null
        ? List.of()
        : models.stream()
            .map(name -> usage(name, since, now, counts.getOrDefault(name, Map.of())))
            .toList();
  }

  private Usage usage(String name, long since, long now, Map<String, Long> counts) {
    Map<String, Long> known = new HashMap<>();
    metrics.forEach((field, metric) -> known.put(field, counts.getOrDefault(metric, 0L)));
    return new Usage(
        team,
        name,
        since,
        now,
        known.get("requests"),
        known.get("successful_tasks"),
        known.get("output_tokens"),
        known.get("useful_tokens"),
        source,
        0);
  }

  private static String series(Scrape.Sample sample) {
    return sample.metric() + sample.labels();
  }
}
