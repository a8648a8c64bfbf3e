package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static dev.joulebook.dashboards.report.Amounts.with;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.CurveAnswer;
import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.Legend;
import dev.joulebook.dashboards.answers.RunList;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Curves: which measured point serves best within the SLO. */
public final class CurvesReport {
  private static final String COST = "cost_per_million_useful_tokens";
  private static final String ENERGY = "wh_per_successful_task";

  private static final int MOST_LINKED_RUNS = 50;

  private final Answer answer;
  private final List<Fields> points;
  private final List<Fields> winners;
  private final CurveLabels labels;
  final Evidence evidence;

  CurvesReport(Database database, RunSelection choice, Judging judging) {
    this(database, choice, new CurveAnswer.Options(judging, null, CurveAnswer.Speed.SYSTEM, null));
  }

  private CurvesReport(Database database, RunSelection choice, CurveAnswer.Options options) {
    answer = CurveAnswer.of(database, choice, options);
    points = answer.part("points").rows().named();
    winners = answer.part("winners").rows().named();
    evidence = Evidence.ofPoints(database, points);
    labels = CurveLabels.of(points);
  }

  public static Page of(Database database, RunSelection choice, Judging judging) {
    return of(database, choice, judging, null);
  }

  /** {@code hostWatts} is power to assume outside the accelerators, as a what-if. */
  public static Page of(
      Database database, RunSelection choice, Judging judging, @Nullable Double hostWatts) {
    return of(
        database,
        choice,
        new CurveAnswer.Options(judging, null, CurveAnswer.Speed.SYSTEM, hostWatts));
  }

  public static Page of(Database database, RunSelection choice, CurveAnswer.Options options) {
    CurvesReport report = new CurvesReport(database, choice, options);
    Page page = new Page("Curve report", report.subject());
    report.fill(page);
    if (!options.prices().isEmpty()) {
      page.warn(
          "A what-if.",
          "Costs rest on these prices of an accelerator-hour, in place of the runs' own: %s."
              .formatted(
                  options.prices().entrySet().stream()
                      .map(
                          price ->
                              Amounts.setting(price.getValue())
                                  + (price.getKey().isEmpty() ? "" : " for " + price.getKey()))
                      .collect(Collectors.joining(", "))));
    }
    // Repetitions merge into one point, and a run without figures is in none.
    if (choice.conditions().containsKey("run")) {
      page.section("The runs")
          .table(
              RunsTable.of(new RunList(choice, List.of("load"), null).rows(database).named())
                  .from(
                      "SELECT * FROM _headlines WHERE "
                          + Sql.in("run", choice.conditions().getOrDefault("run", List.of()))));
    }
    report.evidence.addTo(page);
    page.section("Method").terms(method());
    return page;
  }

  static Map<String, String> method() {
    Map<String, String> terms = Evidence.method();
    terms.put(
        "Points",
        "Each is the mean of its repetitions, and meets the SLO only if all of them do. Only measured points are named best: nothing is interpolated. A benchmark keeps its accelerators busy, so idle capacity in production costs more.");
    return terms;
  }

  String subject() {
    return Legend.subject(labels);
  }

  void fill(Page page) {
    List<Fields> cheapest = titled("cheapest");
    List<Fields> frugal = titled("most frugal");
    List<Fields> fastest = titled("fastest");
    page.say(sentence(cheapest, frugal, fastest));
    page.say(margin(cheapest) + new Objective(points).inWords());
    if (!labels.shared().isEmpty()) {
      page.say("In common: " + labels.shared() + ".");
    }
    evidence.warn(page);
    if (winners.stream().anyMatch(winner -> Objects.equals(winner.truth("unrepeated"), true))) {
      page.warn(
          "Not repeated.", "The best point rests on a single run, whose variation is unknown.");
    }
    winners.stream()
        .map(winner -> winner.text("note"))
        .filter(Objects::nonNull)
        .forEach(note -> page.warn("Too few loads.", Amounts.sentence(labels.reword(note)) + "."));
    if (!CurveCharts.didLikeWork(points)) {
      page.warn(
          "Different work.",
          "These points differ in model, workload or load model, so the best of them need not be the better system.");
    }
    cheapest.stream()
        .findFirst()
        .ifPresent(
            best ->
                page.figure(
                    "Cost per million useful tokens",
                    money(best.number("value"), pointOf(best).text("currency")),
                    where(cheapest)));
    frugal.stream()
        .findFirst()
        .ifPresent(
            best ->
                page.figure(
                    "Energy per success " + boundary(best.text("boundary")),
                    energy(best.number("value")),
                    where(frugal)));
    List<Fields> whatIf = titled("most frugal (what-if)");
    whatIf.stream()
        .findFirst()
        .ifPresent(
            best ->
                page.figure(
                    "What-if: energy per success",
                    energy(best.number("value")),
                    where(whatIf) + "; " + best.text("boundary")));
    fastest.stream()
        .findFirst()
        .ifPresent(
            best ->
                page.figure(
                    "Peak, in " + best.required("unit", best::text).replace("/s", " a second"),
                    plain(best.number("value")),
                    where(fastest)));
    page.figure(
        "Points that meet the SLO",
        "%d of %d".formatted(points.stream().filter(CurvesReport::meetsSlo).count(), points.size()),
        "from " + Words.count(evidence.runs(), "run"));
    if (lines().size() > 1 && points.size() > lines().size()) {
      page.section("The best of each, within the SLO")
          .charts(
              PointBars.cost(bestOfEach(COST, cheapest)),
              PointBars.energyPerSuccess(bestOfEach(ENERGY, frugal)));
    }
    new CurveCharts(points, labels::line, labels::onLine).addTo(page);
    page.section("Every point").table(table()).notesOf(answer);
    page.section("What else sets the curves apart").table(ReportTable.of(answer.part("curves")));
    page.section("Why points miss the SLO").table(ReportTable.of(answer.part("misses")));
    page.section("Repetitions").table(ReportTable.of(answer.part("repetitions")));
  }

  private String sentence(List<Fields> cheapest, List<Fields> frugal, List<Fields> fastest) {
    if (winners.isEmpty()) {
      return answer.verdict();
    }
    List<Fields> lead = !cheapest.isEmpty() ? cheapest : !frugal.isEmpty() ? frugal : fastest;
    Fields best = lead.get(0);
    Fields point = pointOf(best);
    String who =
        (new Objective(points).hasLimits() ? "Within the SLO, " : "With no limit on latency, ")
            + where(lead)
            + (lead.size() > 1 ? " tie as " : " is ");
    String energy =
        "%s per successful task %s"
            .formatted(energy(point.number(ENERGY + "_mean")), boundary(point.text("boundary")));
    if (!cheapest.isEmpty()) {
      return who
          + "cheapest: %s per million useful tokens%s."
              .formatted(
                  money(best.number("value"), point.text("currency")),
                  lead.size() > 1 || point.raw(ENERGY + "_mean") == null ? "" : ", and " + energy);
    }
    return who
        + (frugal.isEmpty()
            ? "fastest: " + with(best.number("value"), String.valueOf(best.text("unit")))
            : "most frugal: " + energy)
        + ".";
  }

  /** How far the cheapest lies below the next curve's best. */
  private String margin(List<Fields> cheapest) {
    if (cheapest.size() != 1) {
      return "";
    }
    Fields best = cheapest.get(0);
    return lowest(COST, point -> !name(point).equals(name(best)))
        .map(
            next ->
                "That cost is %s below the best of %s. "
                    .formatted(
                        percent(
                            1
                                - best.required("value", best::number)
                                    / next.required(COST + "_mean", next::number)),
                        name(next)))
        .orElse("");
  }

  /** Of the points that meet the SLO. */
  private Optional<Fields> lowest(String figure, Predicate<Fields> among) {
    return points.stream()
        .filter(
            point ->
                among.test(point)
                    && isEligible(point)
                    && !(figure.equals(ENERGY) && Objects.equals(point.truth("shared_meter"), true))
                    && point.raw(figure + "_mean") != null)
        .min(Comparator.comparing(point -> point.required(figure + "_mean", point::number)));
  }

  /** Without an overall winner the figures are not comparable, so there are none. */
  private List<PointBars.Entry> bestOfEach(String figure, List<Fields> overall) {
    List<String> sorted = overall.isEmpty() ? List.of() : lines();
    return sorted.stream()
        .flatMap(
            name ->
                lowest(figure, point -> name(point).equals(name))
                    .map(
                        point ->
                            new PointBars.Entry(
                                name, sorted.indexOf(name), point, labels.onLine(point) + ": "))
                    .stream())
        .toList();
  }

  private ReportTable<Fields> table() {
    String boundary =
        boundary(
            points.stream()
                .map(point -> point.text("boundary"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null));
    return new ReportTable<>(points)
        .from(answer.part("points").query())
        .text(
            "Curve",
            point ->
                labels.hasSeveralCurves() ? labels.curve(point.required("curve", point::text)) : "")
        .text("Point", labels::point)
        .linked(CurvesReport::runsOf)
        .number(
            "Runs",
            point -> evidence.runs() > points.size() ? whole(point.number("repetitions")) : "")
        .number("Tokens a second", point -> plain(point.number("output_tokens_per_s_mean")))
        .number("For each user", point -> plain(point.number("tokens_per_s_per_user_mean")))
        .latency(Tail.ofPoints(points, "ttft"), point -> point)
        .latency(Tail.ofPoints(points, "tpot"), point -> point)
        .number("Wh per success " + boundary, point -> plain(point.number(ENERGY + "_mean")))
        .number("With the host (what-if)", point -> plain(point.number("what_if_" + ENERGY)))
        .number(
            "Cost per million useful tokens",
            point -> money(point.number(COST + "_mean"), point.text("currency")))
        .number("Good answers", point -> percent(point.number("attainment_mean")))
        .text(
            "SLO",
            point ->
                CurveCharts.slo(point) + (meetsEachLimitAlone(point) ? ", each limit alone" : ""))
        .text("Remarks", this::remarks)
        .marking(point -> winners.stream().anyMatch(winner -> isSame(winner, point)));
  }

  private String remarks(Fields point) {
    List<String> remarks = new ArrayList<>();
    winners.stream()
        .filter(winner -> isSame(winner, point))
        .forEach(winner -> remarks.add(winner.required("title", winner::text)));
    Stream.of("knee", "saturated", "mixed_lengths", "shared_meter")
        .filter(mark -> Objects.equals(point.truth(mark), true))
        .forEach(mark -> remarks.add(mark.replace('_', ' ')));
    Stream.of("steady", "complete")
        .filter(mark -> Objects.equals(point.truth(mark), false))
        .forEach(mark -> remarks.add("not " + mark));
    return String.join(", ", remarks);
  }

  private List<Fields> titled(String title) {
    return winners.stream().filter(winner -> title.equals(winner.text("title"))).toList();
  }

  private String where(List<Fields> tied) {
    List<String> places = tied.stream().map(this::place).toList();
    return places.size() > 2
        ? places.get(0) + " and " + (places.size() - 1) + " other points"
        : String.join(" and ", places);
  }

  private String place(Fields winner) {
    String point = labels.onLine(winner);
    String load =
        point.matches("concurrency \\d{1,9}")
            ? Words.count(Long.parseLong(point.replaceAll("\\D", "")), "concurrent user")
                .replaceFirst(" ", "\u00a0")
            : point;
    if (name(winner).endsWith(point)) {
      return name(winner);
    }
    return lines().size() > 1
        ? name(winner) + " at " + load
        : !load.equals(point) || point.matches("[\\d.]+/s") ? "a load of " + load : point;
  }

  private String name(Fields point) {
    return labels.line(point);
  }

  /** In the order of their colours. */
  private List<String> lines() {
    return CurveCharts.inOrder(points, this::name);
  }

  private Fields pointOf(Fields winner) {
    return points.stream().filter(point -> isSame(winner, point)).findFirst().orElseThrow();
  }

  private static boolean isSame(Fields winner, Fields point) {
    return Objects.equals(winner.raw("runs"), point.raw("runs"));
  }

  private static boolean isEligible(Fields point) {
    return meetsSlo(point) && !Objects.equals(point.truth("overloaded"), true);
  }

  private static boolean meetsSlo(Fields point) {
    return CurveCharts.isSound(point) && Objects.equals(point.truth("meets_slo"), true);
  }

  /** Reported percentiles may prove every limit, and yet not the share that is within them all. */
  private static boolean meetsEachLimitAlone(Fields point) {
    return meetsSlo(point)
        && point.raw("attainment_mean") == null
        && point.raw("useful_tokens_per_s_mean") != null;
  }

  private static Address runsOf(Fields point) {
    List<String> runs = point.required("runs", point::list);
    return runs.size() == 1
        ? Address.run(runs.get(0))
        : Address.of("/runs")
            .withAll("run", runs.subList(0, Math.min(runs.size(), MOST_LINKED_RUNS)));
  }
}
