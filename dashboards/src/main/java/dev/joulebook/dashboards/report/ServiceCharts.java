package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.ratio;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.time;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.ServiceAnswer;
import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A service's hours, its spending, and its place on a curve. {@code total} is its summary. */
record ServiceCharts(Fields total) {
  /** An hour in another currency, or at another boundary, than the summary's is left out. */
  void overTime(Section section, List<Fields> hours) {
    String currency = total.text("currency");
    String at = total.text("energy_boundary");
    List<Fields> priced =
        hours.stream().filter(hour -> Objects.equals(hour.text("currency"), currency)).toList();
    List<Fields> metered =
        hours.stream().filter(hour -> Objects.equals(hour.text("energy_boundary"), at)).toList();
    section.charts(
        hourly(
            "Cost per million useful tokens",
            "A quiet hour pays for the same hardware.",
            requireNonNullElse(currency, ""),
            priced,
            "cost_per_million_useful_tokens"),
        hourly("Throughput", "", "output tokens a second", hours, "output_tokens_per_s"),
        hourly("Time to first token, p95", "", "ms", hours, "ttft_p95_ms"),
        hourly(
            "Energy per successful task " + boundary(at),
            "",
            "Wh",
            metered,
            "wh_per_successful_task"),
        hourly("Cost an hour", "", requireNonNullElse(currency, ""), priced, "total_cost"));
  }

  Chart spending() {
    List<Map.Entry<String, String>> uses =
        ServiceAnswer.SPENT_ON.entrySet().stream()
            .filter(use -> requireNonNullElse(total.number(use.getKey()), 0.0) != 0)
            .toList();
    List<Mark> useful = new ArrayList<>();
    List<Mark> waste = new ArrayList<>();
    for (int i = 0; i < uses.size(); i++) {
      Double cost = total.number(uses.get(i).getKey());
      String amount = money(cost, total.text("currency"));
      (uses.get(i).getKey().equals("useful_cost") ? useful : waste)
          .add(
              new Mark(i, cost, sentence(uses.get(i).getValue()) + "\n" + amount)
                  .labelled(percent(ratio(cost, total.number("total_cost")))));
    }
    return new Chart(Kind.BARS, "Cost of useful work, and waste", "")
        .axis("y", "")
        .categories(uses.stream().map(use -> sentence(use.getValue())).toList())
        .series("Useful", 2, useful)
        .series("Not useful", 1, waste);
  }

  /**
   * {@code loads} are production's minutes, grouped by the nearest of the curve's {@code points}.
   */
  void onCurve(Section section, List<Fields> points, List<Fields> loads) {
    section.charts(
        onCurve("Throughput of a replica", "tokens a second", "output_tokens_per_s", points, loads),
        onCurve("Time to first token, p95", "ms", "ttft_p95_ms", points, loads));
  }

  private static Chart onCurve(
      String title, String unit, String figure, List<Fields> points, List<Fields> loads) {
    List<Mark> measured =
        points.stream()
            .map(
                point ->
                    new Mark(
                        point.number("mean_concurrency_mean"),
                        point.number(figure + "_mean"),
                        "Benchmark, %s\n%s %s"
                            .formatted(
                                point.text("point"), plain(point.number(figure + "_mean")), unit)))
            .toList();
    List<Mark> served =
        loads.stream()
            .map(
                load -> {
                  String minutes = whole(load.number("minutes")) + " min";
                  return new Mark(
                          load.number("mean_concurrency"),
                          load.number(figure),
                          "Production, %s\n%s %s"
                              .formatted(minutes, plain(load.number(figure)), unit))
                      .labelled(minutes);
                })
            .toList();
    List<Double> places =
        Stream.concat(
                points.stream().map(point -> point.number("mean_concurrency_mean")),
                loads.stream().map(load -> load.number("mean_concurrency")))
            .filter(Objects::nonNull)
            .toList();
    return new Chart(Kind.CURVES, title, "Production's busy minutes, by the nearest point.")
        .axisFor("x", "requests in flight", places)
        .axis("y", unit)
        .series("Benchmark", 0, measured)
        .series("Production", 1, served, false);
  }

  private static Chart hourly(
      String title, String caption, String unit, List<Fields> hours, String column) {
    List<Mark> marks = new ArrayList<>();
    Instant expected = null;
    for (Fields hour : hours) {
      Instant start = Instant.parse(hour.required("hour", hour::text));
      if (expected != null && start.isAfter(expected)) {
        marks.add(new Mark(expected.toEpochMilli(), null, ""));
      }
      Double value = hour.number(column);
      marks.add(
          new Mark(start.toEpochMilli(), value, time(start) + "\n" + plain(value) + " " + unit));
      expected = start.plus(Duration.ofHours(1));
    }
    return new Chart(Kind.DATES, title, caption)
        .axis("x", "")
        .axisFor(
            "y",
            unit,
            hours.stream().map(hour -> hour.number(column)).filter(Objects::nonNull).toList())
        .series(title, 0, marks);
  }
}
