package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.exact;
import static dev.joulebook.dashboards.report.Amounts.millis;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.with;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Operating points, as the {@code curves} view has them, drawn as one line for each name. */
final class CurveCharts {
  private static final String THROUGHPUT = "output_tokens_per_s";
  private static final String TASKS = "tasks_per_s";
  private static final String PER_USER = "tokens_per_s_per_user";
  private static final String ENERGY = "wh_per_successful_task";
  private static final String COST = "cost_per_million_useful_tokens";
  private static final int MOST_BARS = 24;
  private static final String TOKENS = "output tokens a second";

  private final List<Fields> points;
  private final Function<Fields, String> label;
  private final Objective slo;
  private final Map<String, List<Fields>> lines = new LinkedHashMap<>();

  /** {@code name} gives a point's line, and {@code label} its place on that. */
  CurveCharts(List<Fields> all, Function<Fields, String> name, Function<Fields, String> label) {
    this.label = label;
    points =
        all.stream()
            .filter(CurveCharts::isSound)
            .sorted(Comparator.comparingDouble(CurveCharts::place))
            .toList();
    slo = new Objective(points);
    inOrder(all, name).forEach(line -> lines.put(line, new ArrayList<>()));
    points.forEach(point -> requireNonNull(lines.get(name.apply(point))).add(point));
  }

  /** The lines' names in the order of their colours, which is that of the tables. */
  static List<String> inOrder(List<Fields> points, Function<Fields, String> name) {
    return points.stream()
        .filter(CurveCharts::isSound)
        .sorted(Comparator.comparing(point -> value(point, "side")))
        .map(name)
        .distinct()
        .toList();
  }

  static boolean didLikeWork(List<Fields> points) {
    return Stream.of("model", "dataset", "workload", "load")
        .allMatch(key -> points.stream().map(point -> point.text(key)).distinct().count() <= 1);
  }

  void addTo(Page page) {
    if (points.size() <= MOST_BARS
        && points.stream().map(CurveCharts::place).distinct().count() == 1) {
      addSideBySide(page);
    } else {
      addAlongLoad(page);
    }
  }

  /** For a sweep of power caps or settings at one load. */
  private void addSideBySide(Page page) {
    List<String> names = List.copyOf(lines.keySet());
    List<PointBars.Entry> entries = new ArrayList<>();
    lines.forEach(
        (name, own) ->
            own.forEach(
                point ->
                    entries.add(
                        new PointBars.Entry(
                            names.size() == 1
                                ? label.apply(point)
                                : own.size() == 1 ? name : name + ", " + label.apply(point),
                            names.indexOf(name),
                            point))));
    Function<Predicate<Fields>, List<PointBars.Entry>> those =
        wanted -> entries.stream().filter(entry -> wanted.test(entry.point())).toList();
    List<Chart> charts =
        new ArrayList<>(List.of(PointBars.throughput(entries), PointBars.waiting(entries)));
    values("currency", COST)
        .forEach(
            currency ->
                charts.add(
                    PointBars.cost(
                        those.apply(point -> currency.equals(value(point, "currency"))))));
    values("boundary", ENERGY)
        .forEach(
            at ->
                charts.add(
                    PointBars.energyPerSuccess(
                        those.apply(point -> at.equals(point.text("boundary"))))));
    page.section("Side by side").charts(charts.toArray(Chart[]::new));
  }

  private void addAlongLoad(Page page) {
    Chart tradeOff =
        chart(
                "Throughput against speed for each user",
                "Up and to the right is better.",
                PER_USER,
                THROUGHPUT,
                point -> true)
            .axis("x", "tokens a second for each user")
            .axis("y", TOKENS);
    slo.limit(PER_USER)
        .ifPresent(floor -> tradeOff.floor("x", floor, "SLO: " + exact(floor) + " tokens/s"));
    // Points that did different work do not compete.
    (didLikeWork(points) ? List.of(points) : lines.values())
        .forEach(rivals -> tradeOff.frontier(frontier(rivals)));

    List<Chart> speeds = new ArrayList<>(List.of(tradeOff));
    speeds.addAll(latency("Time to first token", "ttft"));
    // Each limit of the SLO gets a chart, so that the reader sees which one a point missed. A
    // summary may not say how many users there were, and then this is all that shows their speed.
    if (slo.limit("tpot_ms").isPresent() || means(PER_USER).size() < points.size()) {
      speeds.addAll(latency("Time for each further token", "tpot"));
    }
    slo.limit("e2e_ms")
        .ifPresent(unused -> speeds.addAll(latency("Time for a whole answer", "e2e")));
    page.section("Speed as load rises")
        .charts(speeds.toArray(Chart[]::new))
        .note(
            "Labels give the load."
                + (tradeOff.isEmpty()
                    ? ""
                    : " No measured point beats the Pareto frontier in both throughput and speed.")
                + (slo.hasLimits()
                    ? " A point inside the shaded limits can still miss the SLO, through errors or its slowest answers."
                    : "")
                + (points.stream()
                        .anyMatch(point -> requireNonNullElse(point.total("repetitions"), 1L) > 1)
                    ? " Error bars span the repetitions."
                    : ""));

    // Different boundaries or currencies never share an axis.
    List<Chart> spending = new ArrayList<>();
    for (String currency : values("currency", COST)) {
      spending.add(
          chart(
                  "Cost per million useful tokens",
                  "Lower is better.",
                  THROUGHPUT,
                  COST,
                  point -> currency.equals(value(point, "currency")))
              .axis("x", TOKENS)
              .axisFor("y", currency.isEmpty() ? "no currency set" : currency, means(COST)));
    }
    for (String name : values("boundary", ENERGY)) {
      spending.add(
          chart(
                  "Energy per successful task " + boundary(name),
                  "Lower is better. Error bars are the meters' bounds.",
                  THROUGHPUT,
                  ENERGY,
                  point -> name.equals(point.text("boundary")))
              .axis("x", TOKENS)
              .axisFor("y", "watt-hours", means(ENERGY)));
    }
    page.section("Cost and energy as load rises").charts(spending.toArray(Chart[]::new));
  }

  /** Tools report different percentiles, which never share an axis; so there may be several. */
  private List<Chart> latency(String title, String name) {
    List<Chart> charts = new ArrayList<>();
    List<Fields> left = new ArrayList<>(points);
    while (true) {
      Tail tail = Tail.ofPoints(left, name);
      if (!left.removeIf(point -> tail.value(point) != null)) {
        return charts;
      }
      charts.add(latency(title, name, tail));
    }
  }

  private Chart latency(String title, String name, Tail tail) {
    String figure = tail.figure();
    boolean counted = !means(THROUGHPUT).isEmpty();
    Chart chart =
        chart(
                title + ", " + tail.percentile(),
                "Down and to the right is better.",
                counted ? THROUGHPUT : TASKS,
                figure,
                point -> true)
            .axis("x", counted ? TOKENS : "tasks a second")
            .axisFor("y", "ms", means(figure));
    slo.limit(name + "_ms")
        .ifPresent(ceiling -> chart.ceiling("y", ceiling, "SLO: " + exact(ceiling) + " ms"));
    return chart;
  }

  private Chart chart(String title, String caption, String x, String y, Predicate<Fields> shown) {
    List<String> drawn =
        lines.entrySet().stream()
            .filter(
                line ->
                    line.getValue().stream()
                        .anyMatch(
                            point ->
                                shown.test(point)
                                    && along(point, x) != null
                                    && along(point, y) != null))
            .map(Map.Entry::getKey)
            .toList();
    // A lone line has no legend.
    String whose =
        drawn.size() == 1 && lines.size() > 1
            ? " Only " + drawn.get(0) + " has these figures."
            : "";
    Chart chart = new Chart(Kind.CURVES, title, caption + whose).hollowMeans("Misses the SLO");
    int slot = 0;
    for (Map.Entry<String, List<Fields>> line : lines.entrySet()) {
      List<Fields> own = line.getValue();
      // A line through points that share a load would suggest an order that they do not have.
      boolean ordered = own.stream().map(CurveCharts::place).distinct().count() == own.size();
      chart.series(
          line.getKey(),
          slot++,
          own.stream().filter(shown).map(point -> mark(line.getKey(), point, x, y)).toList(),
          ordered);
    }
    return chart;
  }

  private Mark mark(String name, Fields point, String x, String y) {
    Tail ttft = Tail.ofPoints(List.of(point), "ttft");
    String tip =
        String.join(
            "\n",
            name.endsWith(label.apply(point)) ? name : name + ", " + label.apply(point),
            with(point.number(THROUGHPUT + "_mean"), "tokens/s")
                + ", "
                + plain(point.number(PER_USER + "_mean"))
                + " for each user",
            ttft.label() + " " + millis(ttft.value(point)),
            energy(point.number(ENERGY + "_mean"))
                + " per success "
                + boundary(point.text("boundary")),
            money(point.number(COST + "_mean"), point.text("currency"))
                + " per million useful tokens",
            "SLO "
                + slo(point)
                + "; "
                + Words.count(requireNonNullElse(point.total("repetitions"), 1L), "run"));
    Mark mark =
        new Mark(along(point, x), along(point, y), tip)
            .between("x", point.number(x + "_min"), point.number(x + "_max"))
            .between("y", point.number(y + "_min"), point.number(y + "_max"))
            .hollow(Objects.equals(point.truth("meets_slo"), false))
            .labelled(
                Words.shorten(
                    label
                        .apply(point)
                        .replaceFirst("^concurrency ", "")
                        .replaceFirst("^([\\d./s]+), .*", "$1"),
                    16));
    return y.equals(ENERGY)
        ? mark.between("y", point.number(y + "_low"), point.number(y + "_high"))
        : mark;
  }

  private static @Nullable Double along(Fields point, String figure) {
    return point.number(figure.equals(TASKS) ? figure : figure + "_mean");
  }

  static String slo(Fields point) {
    return point.raw("meets_slo") == null
        ? "undecided"
        : Objects.equals(point.truth("meets_slo"), true) ? "met" : "missed";
  }

  private static List<List<Double>> frontier(List<Fields> rivals) {
    List<List<Double>> places =
        rivals.stream()
            .filter(
                point ->
                    point.raw(PER_USER + "_mean") != null
                        && point.raw(THROUGHPUT + "_mean") != null)
            .map(
                point ->
                    List.of(
                        point.required(PER_USER + "_mean", point::number),
                        point.required(THROUGHPUT + "_mean", point::number)))
            .toList();
    return places.stream()
        .filter(
            one ->
                places.stream()
                    .noneMatch(
                        other ->
                            !other.equals(one)
                                && other.get(0) >= one.get(0)
                                && other.get(1) >= one.get(1)))
        .sorted(Comparator.comparing(place -> place.get(0)))
        .toList();
  }

  private List<Double> means(String figure) {
    return points.stream()
        .map(point -> point.number(figure + "_mean"))
        .filter(Objects::nonNull)
        .toList();
  }

  /** Among the points that have the figure. */
  private List<String> values(String column, String figure) {
    return points.stream()
        .filter(point -> point.raw(figure + "_mean") != null)
        .map(point -> value(point, column))
        .distinct()
        .toList();
  }

  private static String value(Fields point, String column) {
    return requireNonNullElse(point.text(column), "");
  }

  /** The load. */
  private static double place(Fields point) {
    Double load =
        "closed".equals(point.text("load")) || point.raw("rate_per_s") == null
            ? point.number("concurrency")
            : point.number("rate_per_s");
    return requireNonNullElse(load, 0.0);
  }

  /**
   * Whether its runs are complete and did the same work, so that its means can be drawn and ranked.
   */
  static boolean isSound(Fields point) {
    return point.required("comparable", point::truth);
  }
}
