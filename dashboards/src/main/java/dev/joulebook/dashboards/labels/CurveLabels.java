package dev.joulebook.dashboards.labels;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names the curves and points that are shown together by what sets each apart, such as "A100"
 * against "TPU v6e", and says once what they share.
 *
 * <p>Labels are distinct among those shown, and mean nothing beside others: link by the stored
 * name. A difference that matters is in the label, or else in {@link #rest}. The {@code endpoint}
 * key shows as a number, never as an address. All text is plain, and may hold users' words.
 */
public final class CurveLabels {
  /** A curve's label stands in sentences and lists, where a comma would seem to end it. */
  private static final String BETWEEN = " · ";

  private static final String SETUPS =
      """
      SELECT curve, setup, list(run ORDER BY run) AS runs FROM _run_figures
      WHERE %s IN (SELECT unnest(from_json(?, '["VARCHAR"]'))) GROUP BY ALL ORDER BY curve, runs""";

  /** {@code configuration} is empty where the group has only one. */
  private record Place(String group, String configuration, String point, boolean ownLine) {}

  private final Map<String, Place> places = new HashMap<>();
  private final Map<String, String> groups = new LinkedHashMap<>();
  private final Map<String, String> rests = new LinkedHashMap<>();
  private final Map<String, String> descriptions = new HashMap<>();
  private final String shared;

  private CurveLabels(
      List<Fields> points, String groupColumn, Function<Fields, Map<String, Fact>> read) {
    Map<String, List<Fields>> members =
        points.stream()
            .collect(
                groupingBy(
                    row -> row.required(groupColumn, row::text), LinkedHashMap::new, toList()));
    Map<Fields, Map<String, Fact>> facts = new HashMap<>();
    points.forEach(point -> facts.put(point, read.apply(point)));
    Function<Fields, Map<String, Fact>> known = point -> requireNonNull(facts.get(point));
    Map<String, Map<String, Fact>> constant = new LinkedHashMap<>();
    members.forEach(
        (group, own) ->
            constant.put(group, withoutLevel(Contrast.common(own.stream().map(known).toList()))));
    Contrast<String> contrast = new Contrast<>(constant, BETWEEN);
    Map<String, Fact> common = Contrast.common(facts.values());
    boolean oneLoad = common.containsKey(Setups.LEVEL) && points.size() > members.size();
    List<Fact> title = members.size() == 1 ? title(common) : List.of();
    members.forEach(
        (group, own) -> {
          groups.put(group, members.size() > 1 ? contrast.label(group) : alone(group, title));
          rests.put(group, Fact.some(contrast.rest(group), 6));
          descriptions.put(group, Fact.join(constant.getOrDefault(group, Map.of()).values(), " "));
          place(group, own, known, oneLoad);
        });
    shared =
        Fact.some(
            common.values().stream()
                .filter(fact -> fact.matters() && fact.rank() > 0 && !title.contains(fact))
                .filter(fact -> oneLoad || !fact.key().equals(Setups.LEVEL))
                // Every answer warns of that by itself.
                .filter(fact -> !fact.key().equals("simulated"))
                .toList(),
            12);
  }

  /** Of rows of {@code curves} or {@code curve_points}: they need curve, setup and runs. */
  public static CurveLabels of(List<Fields> points) {
    return along(null, points);
  }

  /** Like {@link #of}, with labels that say this contract key or param before any other. */
  public static CurveLabels along(@Nullable String axis, List<Fields> points) {
    Setups setups = new Setups(axis);
    return new CurveLabels(points, "curve", row -> setups.facts(row.required("setup", row::text)));
  }

  /** Of the curves that have these stored names. */
  public static CurveLabels ofCurves(Database database, Collection<String> curves) {
    return of(database.query(SETUPS.formatted("curve"), Json.write(curves)).named());
  }

  /** Of the points that these runs are of. One without figures is of none. */
  public static CurveLabels ofRuns(Database database, Collection<String> runs) {
    return of(database.query(SETUPS.formatted("run"), Json.write(runs)).named());
  }

  /**
   * Of rows of {@code compare_points}, where the sides "A" and "B" take the place of curves.
   *
   * @param runs the sides that are a single run, and its name
   */
  public static CurveLabels ofSides(List<Fields> points, Map<String, String> runs) {
    Setups setups = new Setups(null);
    return new CurveLabels(
        points,
        "side",
        row -> {
          Map<String, Fact> facts = setups.facts(row.required("setup", row::text));
          String run = runs.get(row.text("side"));
          if (run != null) {
            Fact name = Setups.ofRun(run);
            facts.keySet().removeAll(Set.of(Setups.NAME, Setups.ORIGIN));
            facts.put(name.key(), name);
          }
          return facts;
        });
  }

  /** The stored names of the curves, in the order of their first rows. */
  public List<String> curves() {
    return List.copyOf(groups.keySet());
  }

  public boolean hasSeveralCurves() {
    return groups.size() > 1;
  }

  /** Such as "A100". A curve that is alone goes by its given name, or its model and hardware. */
  public String curve(String stored) {
    return groups.getOrDefault(stored, stored);
  }

  /** What else sets the curve apart, for which its label had no room; often empty. */
  public String rest(String stored) {
    return rests.getOrDefault(stored, "");
  }

  /** All that is true of the whole curve, for a search. */
  public String description(String stored) {
    return descriptions.getOrDefault(stored, "");
  }

  /** What all have in common, such as "gemma-4-31B-it, vLLM 0.11, open loop"; may be empty. */
  public String shared() {
    return shared;
  }

  /**
   * Within its curve, such as "concurrency 64" or "2/s, tp=8". Here and below, a row is known by
   * its {@code runs} or {@code run}, so it may be a point, a winner or a run.
   */
  public String point(Fields row) {
    return find(row).map(Place::point).orElseGet(() -> fallback(row));
  }

  /** Among all the points, such as "A100 at 2/s". */
  public String full(Fields row) {
    return find(row)
        .map(place -> (hasSeveralCurves() ? curve(place.group) + " at " : "") + place.point)
        .orElseGet(() -> fallback(row));
  }

  /** The line that a chart draws it on: its curve, and its configuration if there are several. */
  public String line(Fields row) {
    return find(row)
        .map(
            place ->
                !place.ownLine
                    ? curve(place.group)
                    : (hasSeveralCurves() ? curve(place.group) + BETWEEN : "")
                        + place.configuration)
        .orElseGet(() -> fallback(row));
  }

  /** The point, less what its {@link #line} says. */
  public String onLine(Fields row) {
    return find(row)
        .map(
            place ->
                place.ownLine && place.point.endsWith(", " + place.configuration)
                    ? place.point.substring(
                        0, place.point.length() - place.configuration.length() - 2)
                    : place.point)
        .orElseGet(() -> fallback(row));
  }

  /** A sentence from SQL, with a label for each default name of a curve in it. */
  public String reword(String sentence) {
    String names =
        groups.keySet().stream()
            .filter(name -> name.contains(" / "))
            .sorted(Comparator.comparingInt(String::length).reversed())
            .map(Pattern::quote)
            .collect(joining("|"));
    return names.isEmpty()
        ? sentence
        : Pattern.compile(names)
            .matcher(sentence)
            .replaceAll(name -> Matcher.quoteReplacement(curve(name.group())));
  }

  private void place(
      String group, List<Fields> own, Function<Fields, Map<String, Fact>> facts, boolean oneLoad) {
    Map<Map<String, Fact>, Map<String, Fact>> settings = new LinkedHashMap<>();
    own.stream()
        .map(facts)
        .map(CurveLabels::withoutLevel)
        .forEach(each -> settings.put(each, each));
    Contrast<Map<String, Fact>> configurations = new Contrast<>(settings, ", ");
    List<Fact> levels = own.stream().map(point -> facts.apply(point).get(Setups.LEVEL)).toList();
    long loads = levels.stream().distinct().count();
    boolean brief =
        levels.stream().map(level -> level == null ? null : level.brief()).distinct().count()
            == loads;
    // A stack that was tuned anew for each of its loads is still one line.
    boolean tuned = own.size() > 2 && loads == own.size() && settings.size() == own.size();
    for (Fields point : own) {
      Map<String, Fact> all = facts.apply(point);
      Map<String, Fact> setting = withoutLevel(all);
      // No table lists what a point's label leaves out, so the label goes on.
      String configuration =
          listed(configurations.label(setting), Fact.some(configurations.rest(setting), 4));
      Fact level = all.get(Setups.LEVEL);
      String load =
          level == null || (oneLoad && !configuration.isEmpty())
              ? ""
              : brief ? level.brief() : level.words();
      String label = listed(load, configuration);
      Place place =
          new Place(
              group,
              configuration,
              label.isEmpty() ? withoutLoad(all, point) : label,
              settings.size() > 1 && !tuned);
      runs(point).forEach(run -> places.put(run, place));
    }
  }

  private static String withoutLoad(Map<String, Fact> facts, Fields point) {
    return Stream.of("load", "power_cap_watts", "config")
        .map(facts::get)
        .filter(Objects::nonNull)
        .map(Fact::brief)
        .findFirst()
        .orElseGet(() -> runs(point).get(0));
  }

  /** The few facts by which a curve goes when nothing stands beside it. */
  private static List<Fact> title(Map<String, Fact> facts) {
    return Stream.of(
            List.of(Setups.NAME),
            List.of("accelerator", "accelerators", "model"),
            List.of("engine", "system"),
            List.of(Setups.ORIGIN),
            List.of("dataset", "workload", "load"))
        .map(keys -> keys.stream().map(facts::get).filter(Objects::nonNull).toList())
        .filter(found -> found.stream().anyMatch(fact -> !fact.key().equals("accelerators")))
        .findFirst()
        .orElse(List.of());
  }

  private static String alone(String stored, List<Fact> title) {
    return title.isEmpty()
        ? stored
        : Fact.join(title.stream().map(Fact::briefly).toList(), BETWEEN);
  }

  private static Map<String, Fact> withoutLevel(Map<String, Fact> facts) {
    Map<String, Fact> others = new HashMap<>(facts);
    others.remove(Setups.LEVEL);
    return others;
  }

  private static String listed(String... parts) {
    return Stream.of(parts).filter(part -> !part.isEmpty()).collect(joining(", "));
  }

  private Optional<Place> find(Fields row) {
    return runs(row).stream().findFirst().map(places::get);
  }

  private static String fallback(Fields row) {
    return Objects.toString(row.text(row.raw("point") == null ? "run" : "point"), "");
  }

  private static List<String> runs(Fields row) {
    List<String> runs = new ArrayList<>();
    if (row.raw("runs") instanceof List<?> list) {
      list.forEach(run -> runs.add(String.valueOf(run)));
    } else if (row.raw("run") instanceof String run) {
      runs.add(run);
    }
    return runs;
  }
}
