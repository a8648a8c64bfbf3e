package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.config.Keys;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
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
   *
   * @param notes what this look left uncounted, and why
   */
  public record Outcome(List<Usage> usage, List<String> notes, @Nullable String problem) {}

  private record Series(String model, String metric) {}

  private final Endpoint endpoint;
  private final String team;
  private final @Nullable String model;
  private final String source;
  private final Duration interval;
  private final Map<String, String> metrics;
  private final Map<String, String> labels;
  private final Set<String> models = new TreeSet<>();
  private final CounterTracker tracker = new CounterTracker();
  private @Nullable Long lastAt;

  UsageCounters(SourceConfig entry, String host) {
    String type = entry.type();
    if (!BUILT_IN.containsKey(type)) {
      throw new BadInputException(
          "unknown type %s; use one of %s"
              .formatted(Words.quote(type), String.join(", ", BUILT_IN.keySet())));
    }
    metrics = new HashMap<>(BUILT_IN.get(type));
    entry.allowOnly("team model labels " + String.join(" ", FIELDS) + SourceConfig.HTTP_KEYS);
    Optional.ofNullable(entry.outputTokens()).ifPresent(name -> metrics.put("output_tokens", name));
    Optional.ofNullable(entry.requests()).ifPresent(name -> metrics.put("requests", name));
    Optional.ofNullable(entry.usefulTokens()).ifPresent(name -> metrics.put("useful_tokens", name));
    Optional.ofNullable(entry.successfulTasks())
        .ifPresent(name -> metrics.put("successful_tasks", name));
    if (!metrics.containsKey("output_tokens")) {
      throw new BadInputException("output_tokens is missing; name the counter that holds them");
    }
    endpoint = new Endpoint(entry, Endpoint.Login.UP_FRONT);
    team = Keys.require("team", entry.team());
    model = type.equals("llama.cpp") ? Keys.require("model", entry.model()) : entry.model();
    labels = entry.labelValues();
    interval = entry.interval(60);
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
    List<String> notes = new ArrayList<>();
    try {
      return new Outcome(look(now, note -> notes.add(source + " " + note)), notes, null);
    } catch (DeviceException failure) {
      return new Outcome(List.of(), notes, failure.getMessage());
    } catch (RuntimeException odd) {
      return new Outcome(
          List.of(), notes, source + " could not be counted (" + odd.getMessage() + ")");
    }
  }

  private List<Usage> look(long now, Consumer<String> notes) throws DeviceException {
    String reply = endpoint.get(endpoint.uri().getPath().length() > 1 ? "" : "/metrics");
    List<Scrape.Sample> samples =
        Scrape.parse(reply, metrics::containsValue).stream()
            .filter(
                sample ->
                    sample.value() >= 0
                        && sample.value() < Long.MAX_VALUE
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
            .filter(Double::isFinite)
            .findFirst()
            .orElse(null);
    Map<String, Long> values = new HashMap<>();
    Map<String, Series> meanings = new HashMap<>();
    for (Scrape.Sample sample : samples) {
      String name =
          model != null
              ? model
              : sample
                  .label("model_name", "model")
                  .orElseThrow(
                      () -> endpoint.fault("labels its counters with no model; give model"));
      values.put(series(sample), Math.round(sample.value()));
      meanings.put(series(sample), new Series(name, sample.metric()));
    }
    Long since = lastAt;
    if (since != null && now <= since) {
      return List.of();
    }
    lastAt = now;
    meanings.values().forEach(series -> models.add(series.model()));
    Optional<Map<String, Long>> steps = tracker.advance(values, started, now / 1e9, notes);
    if (since == null || steps.isEmpty()) {
      return List.of();
    }
    Map<Series, Long> counts = new HashMap<>();
    meanings.forEach(
        (key, series) -> counts.merge(series, steps.get().getOrDefault(key, 0L), Long::sum));
    return models.stream().map(name -> usage(name, since, now, counts)).toList();
  }

  private Usage usage(String name, long since, long now, Map<Series, Long> counts) {
    Map<String, Long> known = new HashMap<>();
    metrics.forEach(
        (field, metric) -> known.put(field, counts.getOrDefault(new Series(name, metric), 0L)));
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
