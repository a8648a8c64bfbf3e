package dev.joulebook.dashboards.answers;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.Params;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.decisions.StoredParams;
import dev.joulebook.warehouse.query.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Which runs, or published rows: those that have, for every key, one of its values. */
public record RunSelection(Map<String, List<String>> conditions) {
  public static final RunSelection ALL = new RunSelection(Map.of());

  private static final List<String> PUBLISHED_KEYS =
      List.of(
          "round",
          "submitter",
          "system",
          "platform",
          "model",
          "scenario",
          "division",
          "suite",
          "availability",
          "precision",
          "accelerator",
          "accelerators",
          "nodes",
          "engine",
          "units",
          "id");

  public static RunSelection curve(String name) {
    return ALL.and("curve", List.of(name));
  }

  /** The right spelling of a key that runs can be chosen by. */
  public static String runKey(String typed) {
    if (typed.strip().startsWith(Params.PREFIX)) {
      return paramKey(Params.one(typed.strip().substring(Params.PREFIX.length()), "").name());
    }
    return typed.strip().equalsIgnoreCase("run") ? "run" : ContractKey.named(typed).label();
  }

  /** Like {@link #runKey}, and a stored param needs no prefix. */
  public static UnaryOperator<String> runKeys(Database database) {
    return typed -> {
      if (typed.strip().equalsIgnoreCase("run") || ContractKey.find(typed).isPresent()) {
        return runKey(typed);
      }
      StoredParams params = StoredParams.in(database);
      Optional<String> param = params.find(typed);
      if (param.isPresent() || params.names().isEmpty()) {
        return param.map(RunSelection::paramKey).orElseGet(() -> runKey(typed));
      }
      List<String> known =
          Stream.concat(params.names().stream(), Params.takenNames().stream()).toList();
      throw new BadInputException(
          "%s is no contract key, and no run has such a param; did you mean %s?"
              .formatted(Words.quote(typed), Words.nearest(typed, known)));
    };
  }

  /** A param's key in a point's setup, as _param_keys gives it. */
  private static String paramKey(String name) {
    return Params.takenNames().contains(name) ? Params.PREFIX + name : name;
  }

  /** The right spelling of a column that published rows can be chosen by. */
  public static String publishedKey(String typed) {
    String key = typed.strip().toLowerCase(Locale.ROOT);
    if (!PUBLISHED_KEYS.contains(key)) {
      throw new BadInputException(
          "published results have no column %s to choose by; did you mean %s?"
              .formatted(Words.quote(typed), Words.nearest(key, PUBLISHED_KEYS)));
    }
    return key;
  }

  /** The curve that has this name or label, else the only one that has all its words. */
  public static String curveNamed(Database database, String typed) {
    String name = requireNonNullElse(Fields.nameOf("the curve", Words.shorten(typed, 512)), "");
    List<String> curves =
        AnsweredQuery.of(database, "SELECT DISTINCT curve FROM operating_points ORDER BY curve")
            .distinct("curve");
    if (curves.contains(typed) || curves.contains(name)) {
      return curves.contains(typed) ? typed : name;
    }
    List<String> holding = holding(curves, List.of(name));
    if (holding.isEmpty()) {
      holding = holding(curves, List.of(name.split("\\s+", -1)));
    }
    if (holding.size() != 1 && !name.isEmpty()) {
      holding = labelled(CurveLabels.ofCurves(database, curves), name, holding);
    }
    if (holding.size() == 1) {
      return holding.get(0);
    }
    throw new BadInputException(
        curves.isEmpty()
            ? "the warehouse holds no curve yet; try demo, bench or import"
            : holding.isEmpty()
                ? "there is no curve %s; did you mean '%s'? `joulebook curve` lists them"
                    .formatted(Words.quote(typed), Words.nearest(name, curves))
                : "%s is in the names of several curves (%s); add a word that only one has"
                    .formatted(Words.quote(typed), Words.some(holding)));
  }

  /** The curve that the list of all shows under this label; else those that have all its words. */
  private static List<String> labelled(CurveLabels labels, String name, List<String> holding) {
    List<String> exact =
        labels.curves().stream()
            .filter(curve -> labels.curve(curve).equalsIgnoreCase(name))
            .toList();
    if (!exact.isEmpty() || !holding.isEmpty()) {
      return exact.isEmpty() ? holding : exact;
    }
    List<String> words = List.of(name.split("[,·\\s]+", -1));
    return labels.curves().stream()
        .filter(
            curve -> !holding(List.of(curve + " " + labels.description(curve)), words).isEmpty())
        .toList();
  }

  private static List<String> holding(List<String> curves, List<String> parts) {
    return curves.stream()
        .filter(
            curve ->
                parts.stream()
                    .allMatch(
                        part ->
                            !part.isEmpty()
                                && curve
                                    .toLowerCase(Locale.ROOT)
                                    .contains(part.toLowerCase(Locale.ROOT))))
        .toList();
  }

  /** The curve or else the run of this name, or else the only curve whose name holds it. */
  public static RunSelection curveOrRun(Database database, String typed) {
    boolean run =
        !database
            .query("FROM runs WHERE run = $1 AND NOT EXISTS (FROM runs WHERE curve = $1)", typed)
            .rows()
            .isEmpty();
    return run ? ALL.and("run", List.of(typed)) : curve(curveNamed(database, typed));
  }

  public RunSelection and(String key, List<String> values) {
    if (conditions.containsKey(key)) {
      throw new BadInputException(key + " is chosen in two ways; keep one");
    }
    Map<String, List<String>> more = new LinkedHashMap<>(conditions);
    more.put(key, List.copyOf(values));
    return new RunSelection(more);
  }

  public RunSelection and(RunSelection other) {
    RunSelection both = this;
    for (Map.Entry<String, List<String>> condition : other.conditions.entrySet()) {
      both = both.and(condition.getKey(), condition.getValue());
    }
    return both;
  }

  boolean isOfCurves() {
    return conditions.containsKey("curve");
  }

  /** Refuses a choice of no run, with the values that its keys do have. */
  void requireRuns(Database database) {
    require(database, "_choosable", "facts", "run with figures");
  }

  void requirePublished(Database database) {
    require(database, "published_results AS entry", "to_json(entry)", "published row");
  }

  private void require(Database database, String relation, String facts, String noun) {
    Predicate<Map<String, List<String>>> fitsAny =
        choice ->
            !database
                .query(
                    "SELECT 1 FROM %s WHERE _fits(%s, %s::JSON) LIMIT 1"
                        .formatted(relation, facts, Sql.literal(Json.write(choice))))
                .rows()
                .isEmpty();
    if (fitsAny.test(conditions)) {
      return;
    }
    if (!fitsAny.test(Map.of())) {
      throw new BadInputException("the warehouse holds no " + noun + " yet; import some");
    }
    String hint = "loosen the choice";
    for (Map.Entry<String, List<String>> one : conditions.entrySet()) {
      if (!fitsAny.test(Map.of(one.getKey(), one.getValue()))) {
        List<String> held =
            AnsweredQuery.of(
                    database,
                    "SELECT DISTINCT json_extract_string(%s, '%s') AS held FROM %s ORDER BY held"
                        .formatted(facts, one.getKey(), relation))
                .distinct("held");
        hint =
            held.isEmpty()
                ? "none has any " + one.getKey()
                : "%s is one of: %s".formatted(one.getKey(), Words.some(held));
      }
    }
    throw new BadInputException("no %s fits %s; %s".formatted(noun, this, hint));
  }

  @Override
  public String toString() {
    return conditions.isEmpty()
        ? "all runs"
        : conditions.entrySet().stream()
            .map(
                each ->
                    (Set.of("curve", "run").contains(each.getKey()) ? "" : each.getKey() + "=")
                        + String.join(" or ", each.getValue()))
            .collect(joining(", "));
  }
}
