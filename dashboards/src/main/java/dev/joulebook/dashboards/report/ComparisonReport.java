package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.exact;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.whole;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.CompareAnswer;
import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.answers.Sides;
import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** B against the baseline A. */
public final class ComparisonReport {
  /** A dimension of the scorecard that the answer speaks of. */
  private record Headline(String dimension, String label, String noun) {}

  private static final List<Headline> HEADLINES =
      List.of(
          new Headline("least cost", "Cost per million useful tokens", "cost"),
          new Headline("least energy", "Energy per successful task", "energy per success"),
          new Headline("peak throughput", "Peak throughput", "peak throughput"));
  private static final List<String> VERDICTS = List.of("leads", "trails", "parity", "inconclusive");

  private ComparisonReport() {}

  public static Page of(Database database, RunSelection a, RunSelection b, Judging judging) {
    Answer answer =
        CompareAnswer.of(database, a, b, new CompareAnswer.Options(judging, null, null));
    List<Fields> scores = answer.part("scorecard").rows().named();
    List<Fields> points = answer.part("points").rows().named();
    Evidence evidence = Evidence.ofPoints(database, points);
    Sides sides = Sides.of(a, b, points);
    CurveLabels labels = sides.labels();
    Page page = new Page("Comparison", "%s (B) against %s (A)".formatted(sides.b(), sides.a()));

    List<String> workloads =
        scores.stream()
            .filter(row -> row.raw("change_pct") != null)
            .map(ComparisonReport::workload)
            .distinct()
            .toList();
    for (String workload : workloads) {
      List<String> findings =
          headlines(page, scores.stream().filter(row -> workload.equals(workload(row))).toList());
      if (!findings.isEmpty()) {
        page.say(
            "Against %s, %s has %s%s.".formatted(sides.a(), sides.b(), listed(findings), workload));
      }
    }
    page.say(answer.verdict());
    if (!labels.shared().isEmpty()) {
      page.say("In common: " + labels.shared() + ".");
    }
    evidence.warn(page);
    if (scores.stream().anyMatch(row -> Objects.equals(row.truth("unrepeated"), true))) {
      page.warn(
          "Not repeated.", "Some differences rest on single runs, whose variation is unknown.");
    }

    scores.stream()
        .filter(row -> Reason.GRID_TOO_COARSE.name().equals(row.text("note_code")))
        .forEach(
            row ->
                page.warn(
                    "Too few loads.",
                    "Goodput within the SLO" + workload(row) + ": " + row.text("note") + "."));

    page.section("What differs between the two").table(ReportTable.of(answer.part("contracts")));
    // The other percentiles are in the table.
    List<Fields> drawn =
        scores.stream()
            .filter(
                row -> {
                  String dimension = row.required("dimension", row::text);
                  return !dimension.matches(".* p[\\d.]+")
                      || dimension.equals(tail(scores, dimension.replaceFirst(" .*", "")));
                })
            .toList();
    page.section("B against A")
        .charts(
            changes(
                drawn,
                row -> sentence(row.required("dimension", row::text)) + workload(row),
                row -> row.number("change_pct")));
    new CurveCharts(points, sides::line, labels::onLine).addTo(page);
    Section scorecard = page.section("Scorecard").table(ReportTable.of(answer.part("scorecard")));
    scorecard.notesOf(answer);
    page.section("Points that were not compared").table(ReportTable.of(answer.part("points")));
    evidence.addTo(page);
    Map<String, String> method = CurvesReport.method();
    method.put(
        "Verdicts",
        "Only points of matching workload and load are compared. B leads or trails where the difference is beyond run-to-run variation and the energy bounds. Parity takes evidence that the two are within 5%; anything else is inconclusive. Where data is missing there is no claim.");
    page.section("Method").terms(method);
    return page;
  }

  /** Puts one workload's main figures on the page, and returns them as phrases. */
  private static List<String> headlines(Page page, List<Fields> scores) {
    String ttft = tail(scores, "TTFT");
    List<Headline> headlines = new ArrayList<>(HEADLINES);
    headlines.add(new Headline(ttft, ttft.replace("TTFT", "Time to first token,"), ""));
    List<String> findings = new ArrayList<>();
    for (Headline headline : headlines) {
      for (Fields row : scores) {
        if (headline.dimension().equals(row.text("dimension")) && row.raw("change_pct") != null) {
          page.figure(
              headline.label() + workload(row),
              change(row),
              "%s: %s against %s %s"
                  .formatted(
                      row.text("verdict"),
                      plain(row.number("b")),
                      plain(row.number("a")),
                      row.text("unit")));
          if (!headline.noun().isEmpty()) {
            findings.add(finding(row, headline.noun()));
          }
        }
      }
    }
    return findings;
  }

  /** The dimension that stands for a latency: the tail that both sides have, or else the median. */
  private static String tail(List<Fields> scores, String latency) {
    return Stream.of(" p95", " p99")
        .map(percentile -> latency + percentile)
        .filter(
            name ->
                scores.stream()
                    .anyMatch(
                        row -> name.equals(row.text("dimension")) && row.raw("change_pct") != null))
        .findFirst()
        .orElse(latency + " p50");
  }

  /** In brackets, or nothing if there is only one. */
  private static String workload(Fields row) {
    return row.raw("workload") == null ? "" : " (" + row.text("workload") + ")";
  }

  /** Of rows in public tables, which have no runs behind them here. */
  public static Page ofPublished(Database database, RunSelection a, RunSelection b) {
    Answer answer = CompareAnswer.ofPublished(database, a, b, null);
    Page page =
        new Page("Comparison of published results", "%s (B) against %s (A)".formatted(b, a));
    answer.verdict().lines().forEach(page::say);
    answer.notes().stream().findFirst().ifPresent(note -> page.warn("Not your workload.", note));
    page.section("B against A, per accelerator")
        .charts(
            changes(
                answer.part("scorecard").rows().named(),
                row -> row.text("model") + " " + row.text("scenario"),
                row ->
                    row.raw("ratio") == null
                        ? null
                        : 100 * (row.required("ratio", row::number) - 1)));
    answer.parts().forEach(part -> page.section(part.heading()).table(ReportTable.of(part)));
    answer.notes().stream().skip(1).forEach(page.section("Method")::say);
    return page;
  }

  private static Chart changes(
      List<Fields> scores,
      Function<Fields, String> name,
      Function<Fields, @Nullable Double> percent) {
    List<Fields> rows =
        scores.stream()
            .filter(
                row ->
                    percent.apply(row) != null
                        && VERDICTS.contains(row.required("verdict", row::text)))
            .toList();
    Chart chart =
        new Chart(
                Kind.BARS,
                "Change from A to B, in percent",
                "For latency, energy and cost, a fall is a lead.")
            .axis("y", "")
            .categories(rows.stream().map(name).toList());
    for (String verdict : VERDICTS) {
      List<Mark> marks = new ArrayList<>();
      for (int i = 0; i < rows.size(); i++) {
        Fields row = rows.get(i);
        if (verdict.equals(row.text("verdict"))) {
          String tip =
              "%s\nA: %s\nB: %s\n%s"
                  .formatted(
                      name.apply(row),
                      plain(row.number("a")),
                      plain(row.number("b")),
                      row.text("unit"));
          marks.add(new Mark(i, percent.apply(row), tip).labelled(signed(percent.apply(row))));
        }
      }
      chart.series(
          verdict.endsWith("s") ? "B " + verdict : sentence(verdict),
          verdict.equals("parity") ? 7 : VERDICTS.indexOf(verdict),
          marks);
    }
    return chart;
  }

  private static String finding(Fields row, String noun) {
    double change = row.required("change_pct", row::number);
    String unit = row.required("unit", row::text);
    String what =
        noun + (unit.contains(" at ") ? " " + boundary(unit.replaceFirst(".* at ", "")) : "");
    return "parity".equals(row.text("verdict")) || "inconclusive".equals(row.text("verdict"))
        ? "no clear difference in " + what
        : "%s%% %s %s"
            .formatted(
                Math.abs(change) < 10
                    ? exact(Math.round(Math.abs(change) * 10) / 10.0)
                    : whole(Math.abs(change)),
                change > 0 ? "higher" : "lower",
                what);
  }

  private static String change(Fields row) {
    return signed(row.number("change_pct"));
  }

  private static String signed(@Nullable Double percent) {
    return percent == null
        ? Amounts.UNKNOWN
        : String.format(Locale.ROOT, "%+,.1f%%", percent).replace('-', '−');
  }

  private static String listed(List<String> phrases) {
    int last = phrases.size() - 1;
    return last == 0
        ? phrases.get(0)
        : String.join(", ", phrases.subList(0, last)) + " and " + phrases.get(last);
  }
}
