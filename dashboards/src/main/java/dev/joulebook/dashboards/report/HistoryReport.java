package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.exact;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.time;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.HistoryAnswer;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A curve's figures over time, and the runs at which they shifted. */
public final class HistoryReport {
  private static final int MOST_POINTS = 8;
  private static final int MOST_CHARTS = 8;
  private static final Pattern LATENCY = Pattern.compile("(ttft|tpot|e2e)_(p\\d+)_ms");

  /** Drawn even where they never shifted. */
  private static final List<String> USUAL =
      List.of(
          "output_tokens_per_s",
          "ttft_p50_ms",
          "wh_per_successful_task",
          "cost_per_million_useful_tokens");

  private HistoryReport() {}

  public static Page of(Database database, RunSelection choice) {
    Answer answer = HistoryAnswer.of(database, choice);
    Page page = new Page("History", answer.title().lines().findFirst().orElse(""));
    page.say(answer.verdict());
    answer.title().lines().skip(1).forEach(page::say);
    if (answer.part("series").rows().named().stream()
        .anyMatch(row -> Objects.equals(row.truth("simulated"), true))) {
      page.warnOfSimulation();
    }
    Answer.Part changes = answer.part("changes");
    page.section("What changed")
        .table(changes(changes.rows().named(), choice.conditions().getOrDefault("curve", List.of()).size() != 1).from(changes.query()));
    List<Fields> values = HistoryAnswer.values(database).named();
    charts(page.section("Over time"), values, changes.rows().named());
    page.section("Points searched").table(ReportTable.of(answer.part("series"))).notesOf(answer);
    return page;
  }

  /** Of rows of {@code change_points}. */
  public static ReportTable<Fields> changes(List<Fields> changes, boolean severalCurves) {
    return new ReportTable<>(changes)
        .text("Day", row -> Amounts.day(row.text("ran_at")))
        .text("Curve", row -> severalCurves ? brief(row.required("curve", row::text)) : "")
        .linked(row -> Address.history(row.required("curve", row::text)))
        .text("Point", row -> row.text("point"))
        .text(
            "Figure", row -> inWords(row.required("name", row::text)) + ", in " + row.text("unit"))
        .number("Before", row -> exact(row.number("level_before")))
        .number("After", row -> exact(row.number("level_after")))
        .number("Change", HistoryReport::change)
        .text("Since the run", row -> row.text("run"))
        .linked(row -> Address.run(row.required("run", row::text)))
        .text(
            "Changed in the contract",
            row -> Words.shorten(requireNonNullElse(row.text("contract_changes"), "nothing"), 200));
  }

  /** Without the hash of its folder. The rows have too little of the contract for a label. */
  private static String brief(String curve) {
    return Words.shorten(curve.replaceFirst("-\\p{XDigit}{6}(?= / |$)", "").replace(" / ", " · "), 70);
  }

  private static String change(Fields row) {
    Double percent = row.number("change_pct");
    return (percent == null
            ? ""
            : String.format(Locale.ROOT, "%+,.1f%%, ", percent).replace('-', '−'))
        + (Objects.equals(row.truth("worse"), true) ? "worse" : "better");
  }

  private static void charts(Section section, List<Fields> values, List<Fields> changes) {
    // The points that shifted come first, since not all may be drawn.
    List<String> points =
        Stream.concat(changes.stream(), values.stream())
            .map(row -> row.required("point", row::text))
            .distinct()
            .toList();
    List<String> names =
        Stream.concat(changes.stream().map(row -> row.required("name", row::text)), USUAL.stream())
            .distinct()
            .toList();
    Map<List<String>, List<Fields>> byFigure =
        values.stream()
            .filter(row -> names.contains(row.text("name")))
            .collect(groupingBy(HistoryReport::figure, LinkedHashMap::new, toList()));
    section.charts(
        byFigure.entrySet().stream()
            .sorted(Comparator.comparing(figure -> names.indexOf(figure.getKey().get(0))))
            .limit(MOST_CHARTS)
            .map(figure -> chart(figure.getKey(), figure.getValue(), points, changes))
            .toArray(Chart[]::new));
    section.note(
        "A mark is a run, and an upright line a change point."
            + (points.size() > MOST_POINTS
                ? " Of %d points, %d are drawn.".formatted(points.size(), MOST_POINTS)
                : ""));
  }

  private static Chart chart(
      List<String> figure, List<Fields> values, List<String> points, List<Fields> changes) {
    Chart chart =
        new Chart(Kind.DATES, inWords(figure.get(0)), "")
            .axis("x", "")
            .axisFor(
                "y",
                figure.get(1),
                values.stream().map(row -> row.required("value", row::number)).toList())
            .moments(
                changes.stream()
                    .filter(row -> figure(row).equals(figure))
                    .map(HistoryReport::millis)
                    .distinct()
                    .toList());
    Map<String, List<Fields>> bySeries =
        values.stream()
            .collect(
                groupingBy(row -> row.required("series", row::text), LinkedHashMap::new, toList()));
    for (List<Fields> series : bySeries.values()) {
      String point = series.get(0).required("point", series.get(0)::text);
      if (points.indexOf(point) < MOST_POINTS) {
        chart.series(
            point.isEmpty() ? inWords(figure.get(0)) : point,
            points.indexOf(point),
            series.stream()
                .map(
                    row ->
                        new Mark(
                            millis(row),
                            row.number("value"),
                            "%s\n%s\n%s %s"
                                .formatted(
                                    row.text("run"),
                                    time(row.text("ran_at")),
                                    plain(row.number("value")),
                                    figure.get(1))))
                .toList());
      }
    }
    return chart;
  }

  /** Its name and its unit, which holds the currency or the boundary. */
  private static List<String> figure(Fields row) {
    return List.of(row.required("name", row::text), requireNonNullElse(row.text("unit"), ""));
  }

  private static long millis(Fields row) {
    return Instant.parse(row.required("ran_at", row::text)).toEpochMilli();
  }

  private static String inWords(String figure) {
    Matcher latency = LATENCY.matcher(figure);
    return latency.matches()
        ? latency.group(1).toUpperCase(Locale.ROOT) + " " + latency.group(2)
        : switch (figure) {
          case "output_tokens_per_s" -> "Throughput";
          case "useful_tokens_per_s" -> "Useful throughput";
          case "ok_share" -> "Answered requests";
          case "wh_per_successful_task" -> "Energy per successful task";
          default -> Amounts.sentence(figure.replace('_', ' '));
        };
  }
}
