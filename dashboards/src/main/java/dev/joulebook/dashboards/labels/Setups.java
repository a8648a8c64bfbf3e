package dev.joulebook.dashboards.labels;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.ValueKind;
import java.math.MathContext;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the {@code setup} of runs and points into facts. */
final class Setups {
  /** A name that a person gave, or the origin of a curve of which nothing else is known. */
  static final String NAME = "(name)";

  /** The load that a point is at; its model is the contract's {@code load}. */
  static final String LEVEL = "(level)";

  /** The folder, endpoint or long name that a curve has where its keys do not say it all. */
  static final String ORIGIN = "(origin)";

  private static final int LONGEST_NAME = 28;
  private static final int LONGEST_VALUE = 40;
  private static final MathContext RATE_DIGITS = new MathContext(4);
  private static final String PARAM = "(param)";
  private static final List<String> MATTERING =
      List.of(
          "accelerator",
          "accelerators",
          "model",
          "engine",
          "precision",
          "system",
          "simulated",
          "load",
          "dataset",
          "workload",
          "scenario",
          "power_cap_watts",
          PARAM,
          "config",
          "cache_state",
          "concurrency",
          "rate_per_s");
  private static final List<String> IN_CURVE_NAME =
      List.of("system", "model", "precision", "engine", "dataset", "workload", "load");
  private static final Map<String, ValueKind> KINDS =
      Stream.of(ContractKey.values())
          .collect(Collectors.toMap(ContractKey::label, ContractKey::kind));
  private static final Set<String> NOT_FACTS = Set.of("curve", "side");
  private static final Pattern GENERATED_RUN = Pattern.compile("[\\w-]+-\\p{XDigit}{10}");

  private final @Nullable String axis;
  private final Map<String, Integer> endpoints = new HashMap<>();

  /** {@code axis} is a key that labels should say before any other. */
  Setups(@Nullable String axis) {
    this.axis = axis;
  }

  Map<String, Fact> facts(String setup) {
    Fields keys = new Fields(Json.readObject(setup), null);
    Map<String, Fact> facts = new LinkedHashMap<>();
    String level =
        keys.raw("rate_per_s") == null
                || ("closed".equals(keys.text("load")) && keys.raw("concurrency") != null)
            ? "concurrency"
            : "rate_per_s";
    for (String key : keys.names()) {
      Object value = keys.raw(key);
      if (value == null || NOT_FACTS.contains(key)) {
        continue;
      }
      if (key.equals(level)) {
        Fact load = fact(key, value);
        facts.put(LEVEL, new Fact(LEVEL, Fact.MINOR - 1, load.words(), load.brief()));
      } else {
        settings(key, value).forEach(fact -> facts.put(fact.key(), fact));
      }
    }
    String origin = origin(keys);
    if (!origin.isEmpty()) {
      Fact named = named(origin, keys);
      facts.put(named.key(), named);
    }
    return facts;
  }

  /** A run's name as a fact, to stand in for its curve's. */
  static Fact ofRun(String run) {
    return GENERATED_RUN.matcher(run).matches() || run.length() > LONGEST_NAME
        ? new Fact(ORIGIN, Fact.MINOR, run)
        : new Fact(NAME, 0, run);
  }

  /** What the curve's name says besides the keys that a default name is made of. */
  private static String origin(Fields keys) {
    String curve = Objects.toString(keys.text("curve"), "");
    String made =
        IN_CURVE_NAME.stream().map(keys::text).filter(Objects::nonNull).collect(joining(" / "));
    if (curve.equals(made)) {
      return "";
    }
    return curve.endsWith(" / " + made)
        ? curve.substring(0, curve.length() - made.length() - " / ".length())
        : curve;
  }

  private Fact named(String origin, Fields keys) {
    boolean anonymous =
        Stream.of("accelerator", "system", "model", "engine")
            .allMatch(key -> keys.raw(key) == null);
    if (origin.equals(keys.text("endpoint"))) {
      return new Fact(anonymous ? NAME : ORIGIN, anonymous ? 0 : Fact.MINOR, endpoint(origin));
    }
    boolean given = origin.equals(keys.text("curve")) && !GENERATED_RUN.matcher(origin).matches();
    if (given && origin.length() <= LONGEST_NAME) {
      return new Fact(NAME, 0, origin);
    }
    // A folder's name ends in a hash of its path.
    String brief = given ? origin : origin.replaceFirst("-\\p{XDigit}{6}$", "");
    return new Fact(anonymous ? NAME : ORIGIN, anonymous ? 0 : Fact.MINOR, origin, cut(brief));
  }

  /** Importers keep a tool's settings as {@code name=value} pairs, of which few may differ. */
  private List<Fact> settings(String key, Object value) {
    List<String> parts =
        value instanceof List<?> list
            ? list.stream().map(String::valueOf).toList()
            : List.of(value.toString().split(",?\\s+", -1));
    boolean pairs =
        Set.of("config", "workload", "tags").contains(key)
            && parts.stream().allMatch(part -> part.indexOf('=') > 0)
            && parts.stream().map(Setups::nameOf).distinct().count() == parts.size();
    return pairs
        ? parts.stream()
            .map(part -> new Fact(key + "." + nameOf(part), rank(key), part, cut(part)))
            .toList()
        : List.of(fact(key, value));
  }

  private static String nameOf(String pair) {
    return pair.substring(0, pair.indexOf('='));
  }

  private Fact fact(String key, Object value) {
    String text = text(key, value);
    String words =
        switch (key) {
          case "accelerator", "model", "engine", "precision", "system", "dataset", "workload" ->
              text;
          case "accelerators" -> text + (text.equals("1") ? " accelerator" : " accelerators");
          case "simulated" -> text.equals("true") ? "simulated" : "measured";
          case "rate_per_s" -> text + "/s";
          case "power_cap_watts" -> text + " W";
          case "cache_state" -> text + " cache";
          case "load" -> text.equals("open") || text.equals("closed") ? text + " loop" : text;
          case "endpoint" -> endpoint(text);
          default -> key + " " + text;
        };
    String brief =
        switch (key) {
          case "accelerator" ->
              text.replaceFirst("(?i)^(NVIDIA|AMD Instinct|AMD)[ _-]+(?=\\S)", "");
          case "model", "dataset" -> text.replaceFirst("^.*/(?=[^/])", "");
          case "rate_per_s" ->
              Numbers.decimal(text)
                  .map(rate -> rate.round(RATE_DIGITS).stripTrailingZeros().toPlainString() + "/s")
                  .orElse(words);
          default -> words;
        };
    return new Fact(key, rank(key), words, cut(brief));
  }

  private int rank(String key) {
    int place = MATTERING.indexOf(KINDS.containsKey(key) ? key : PARAM);
    return key.equals(axis) ? 1 : place < 0 ? Fact.MINOR + 1 : 2 + place;
  }

  /** Labels travel with reports, so an address gets a number. */
  private String endpoint(String address) {
    endpoints.putIfAbsent(address, endpoints.size() + 1);
    return "endpoint " + endpoints.get(address);
  }

  private static String text(String key, Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(String::valueOf).collect(joining(" "));
    }
    // Only numbers lose their zeros: version 1.10 is not 1.1.
    return Optional.ofNullable(KINDS.get(key))
        .filter(kind -> kind != ValueKind.TEXT)
        .flatMap(kind -> Numbers.decimal(value.toString()))
        .map(number -> number.stripTrailingZeros().toPlainString())
        .orElse(value.toString());
  }

  private static String cut(String text) {
    return Words.shorten(text, LONGEST_VALUE);
  }
}
