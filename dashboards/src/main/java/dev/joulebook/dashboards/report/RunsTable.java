package dev.joulebook.dashboards.report;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.dashboards.labels.RunLabels;
import dev.joulebook.model.Fields;
import java.util.List;

/** Runs, a row each, with their load, configuration and headline figures. */
final class RunsTable {
  private RunsTable() {}

  /** {@code runs} are the rows of a {@link RunList}. */
  static ReportTable<Fields> of(List<Fields> runs) {
    RunLabels labels = new RunLabels(runs);
    return new ReportTable<>(runs)
        .text("Run", row -> row.text("run"))
        .text("Model", row -> row.text("model"))
        .text("Load", labels::load)
        .text("Configuration", labels::configuration)
        .text(
            "Day",
            row -> Amounts.time(row.text("ran_at")).replaceFirst(",.*", "").replace(' ', '\u00a0'))
        .number("Tokens a second", row -> Amounts.plain(row.number("output_tokens_per_s")))
        .latency(Tail.ofRuns(runs, "ttft"), row -> row)
        .latency(Tail.ofRuns(runs, "tpot"), row -> row)
        .number("Wh per success", row -> Amounts.plain(row.number("wh_per_successful_task")))
        .text("Boundary", row -> row.text("boundary"))
        .number(
            "Cost per million useful tokens",
            row ->
                Amounts.money(row.number("cost_per_million_useful_tokens"), row.text("currency")))
        .text(
            "Flags",
            row ->
                ("complete".equals(row.text("state")) ? "" : row.text("state") + " ")
                    + String.join(", ", requireNonNullElse(row.list("flags"), List.of())));
  }
}
