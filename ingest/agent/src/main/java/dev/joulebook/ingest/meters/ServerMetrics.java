package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.gauges.GaugeFormula;
import dev.joulebook.ingest.gauges.ServerGauges;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Gauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An inference server's {@code /metrics}, read as gauges. */
public final class ServerMetrics {
  /** The type that takes the names of every known server. */
  static final String ANY_SERVER = "prometheus";

  private final Endpoint endpoint;
  private final String host;
  private final @Nullable Double intervalS;
  private final Map<String, String> labels;
  private final List<GaugeFormula> mapped;
  private final ServerGauges gauges;
  private @Nullable String problem;

  /** {@code given} outranks the entry's own formulas, and those the built-in ones. */
  ServerMetrics(SourceConfig entry, List<GaugeFormula> given, String host) {
    entry.allowOnly("host labels gauges" + SourceConfig.HTTP_KEYS);
    List<GaugeFormula> builtIn =
        entry.type().equals(ANY_SERVER)
            ? GaugeFormula.builtIn()
            : GaugeFormula.BUILT_IN.get(entry.type());
    if (builtIn == null) {
      throw new BadInputException(
          "unknown type %s; use one of %s, or %s for any server"
              .formatted(
                  Words.quote(entry.type()),
                  String.join(", ", GaugeFormula.BUILT_IN.keySet()),
                  ANY_SERVER));
    }
    mapped = new ArrayList<>(given);
    requireNonNullElse(entry.gauges(), Tree.EMPTY)
        .texts()
        .forEach((name, formula) -> mapped.add(GaugeFormula.parse(name, formula)));
    gauges = new ServerGauges(Stream.concat(mapped.stream(), builtIn.stream()).toList());
    endpoint = new Endpoint(entry, Endpoint.Login.UP_FRONT);
    labels = entry.labelValues();
    intervalS = entry.intervalS();
    this.host = requireNonNullElse(entry.host(), host);
  }

  public String host() {
    return host;
  }

  /** Its address, which is its gauges' {@code source}. */
  public String label() {
    return Words.shorten(endpoint.label() + (labels.isEmpty() ? "" : " " + labels), 500);
  }

  public Duration interval(double fallbackS) {
    return Duration.ofNanos(Math.round(requireNonNullElse(intervalS, fallbackS) * 1e9));
  }

  /** What was wrong at the last reading. */
  public synchronized Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Gives {@code notes} each problem once, however long it lasts. */
  public synchronized List<Gauge> read(LongSupplier clock, Consumer<String> notes) {
    String reply;
    try {
      reply = endpoint.get(endpoint.uri().getPath().length() > 1 ? "" : "/metrics");
    } catch (DeviceException failure) {
      report(failure.getMessage(), notes);
      return List.of();
    }
    long at = clock.getAsLong();
    ServerGauges.Values values =
        gauges.read(
            at,
            Scrape.parse(reply, gauges::wants).stream()
                .filter(this::isChosen)
                .map(
                    sample ->
                        new ServerGauges.Sample(sample.metric(), sample.labels(), sample.value()))
                .toList());
    report(problemOf(values), notes);
    return values.byName().entrySet().stream()
        .map(value -> new Gauge(host, label(), value.getKey(), at, value.getValue(), 0))
        .toList();
  }

  private boolean isChosen(Scrape.Sample sample) {
    return labels.entrySet().stream()
        .allMatch(
            want ->
                sample
                    .label(want.getKey().toLowerCase(Locale.ROOT))
                    .equals(Optional.of(want.getValue())));
  }

  private @Nullable String problemOf(ServerGauges.Values values) {
    List<String> absent =
        mapped.stream()
            .filter(formula -> !values.found().contains(formula.name()))
            .map(GaugeFormula::metric)
            .toList();
    if (!absent.isEmpty()) {
      return "%s exports no %s; check the spelling".formatted(label(), Words.some(absent));
    }
    if (values.found().isEmpty()) {
      return label()
          + " exports no gauge that is known; switch its metrics on, or map them with --gauge NAME=METRIC";
    }
    return values.outOfRange().isEmpty()
        ? null
        : "%s gives %s outside 0 to 1, which is left out; map a percentage as METRIC / 100"
            .formatted(label(), Words.some(values.outOfRange()));
  }

  private void report(@Nullable String now, Consumer<String> notes) {
    if (!Objects.equals(now, problem)) {
      problem = now;
      notes.accept(now == null ? label() + " gives its gauges again" : now);
    }
  }
}
