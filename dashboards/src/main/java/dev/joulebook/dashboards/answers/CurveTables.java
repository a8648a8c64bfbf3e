package dev.joulebook.dashboards.answers;

import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.warehouse.Rows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A curve's tables, as people read them. */
record CurveTables(
    AnsweredQuery points,
    AnsweredQuery winners,
    String perUserFigure,
    String boundary,
    CurveLabels labels) {
  /** Headings and the stems of their columns. */
  private Map<String, String> figures() {
    Map<String, String> figures = new LinkedHashMap<>();
    figures.put("tokens/s", "output_tokens_per_s");
    figures.put("useful/s", "useful_tokens_per_s");
    figures.put("per user", perUserFigure);
    tails().forEach(tail -> figures.put(tail.label() + " ms", tail.figure()));
    figures.put("Wh/task (" + boundary + ")", "wh_per_successful_task");
    figures.put("cost/M useful", "cost_per_million_useful_tokens");
    return figures;
  }

  private List<Tail> tails() {
    List<Fields> rows = points.rows().named();
    return List.of(Tail.ofPoints(rows, "ttft"), Tail.ofPoints(rows, "tpot"));
  }

  Rows table() {
    Columns columns = new Columns().place(labels).add("runs", "repetitions");
    figures()
        .forEach(
            (heading, figure) ->
                columns.add(
                    heading,
                    row ->
                        row.text(figure + "_mean")
                            + (figure.startsWith("cost") && row.has(figure + "_mean")
                                ? row.framed(" ", "currency", "")
                                : "")));
    tails()
        .forEach(
            tail ->
                columns.add(
                    tail.label() + " ms",
                    row -> tail.cell(row.fields(), Numbers::rounded, Row.UNKNOWN)));
    return columns
        .add("what-if Wh/task", "what_if_wh_per_successful_task")
        .add("SLO", CurveTables::slo)
        .add("marks", CurveTables::marks)
        .over(points.all());
  }

  private static String slo(Row row) {
    String outcome = row.is("meets_slo") ? "met" : row.isNot("meets_slo") ? "missed" : "undecided";
    boolean singly =
        row.is("meets_slo") && !row.has("attainment_mean") && row.has("useful_tokens_per_s_mean");
    return outcome
        + (row.is("totals_only")
            ? row.framed(singly ? " (each limit alone, " : " (", "judged_on", ")")
            : "");
  }

  /** A ratio has no upper end if one of its runs had no success. */
  private static String range(Row row, String figure) {
    return row.text(figure + "_min")
        + (row.has(figure + "_max")
            ? " to " + row.text(figure + "_max")
            : " and up: a run had no success");
  }

  private static String marks(Row row) {
    return Stream.of(
            row.is("on_frontier") ? "frontier" : "",
            row.is("knee") ? "knee" : "",
            row.is("saturated") ? "saturated" : "",
            row.isNot("steady") ? "not steady" : "",
            row.framed("p99 climbs (", "tail_climbs", ")"),
            row.is("mixed_lengths") ? "mixed lengths" : "",
            row.is("complete") ? "" : "incomplete")
        .filter(mark -> !mark.isEmpty())
        .collect(joining(", "));
  }

  Rows spreads() {
    List<Row> lines = new ArrayList<>();
    for (Row row : points.where(point -> point.number("repetitions") > 1)) {
      figures()
          .forEach(
              (heading, figure) -> {
                if (row.has(figure + "_mean")) {
                  lines.add(
                      new Row(
                          new Fields(
                              Map.of(
                                  "curve",
                                  row.text("curve"),
                                  "point",
                                  labels.point(row.fields()),
                                  "figure",
                                  heading,
                                  "runs",
                                  row.text(
                                      figure.startsWith("wh")
                                          ? "metered_repetitions"
                                          : figure.startsWith("cost")
                                              ? "priced_repetitions"
                                              : "repetitions"),
                                  "mean",
                                  row.text(figure + "_mean"),
                                  "range",
                                  range(row, figure),
                                  "95% interval",
                                  row.framed(
                                      row.text(figure + "_mean") + " ± ", figure + "_ci95", "")),
                              null)));
                }
              });
    }
    return new Columns()
        .curve(labels)
        .same("point", "figure", "runs", "mean", "range", "95% interval")
        .over(lines);
  }

  Rows podium() {
    return new Columns()
        .add("title", row -> row.is("tie") ? "  ties with" : row.text("title"))
        .place(labels)
        .same("value", "unit")
        .remark("at", "boundary")
        .add("bounds", row -> row.framed("", "low", " to ") + row.framed("", "high", ""))
        .add(
            "95% interval",
            row -> row.is("unrepeated") ? "unrepeated" : row.framed("± ", "ci95", ""))
        .over(winners.all());
  }
}
