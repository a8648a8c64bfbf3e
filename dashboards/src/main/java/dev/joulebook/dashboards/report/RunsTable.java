package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.day;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.dashboards.labels.RunLabels;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs, a row each, with their load, configuration and headline figures. */
public final class RunsTable {
  /** The columns that its headings may stand for. */
  public static final Set<String> SORTABLE =
      Stream.concat(
              Stream.of(
                  "run",
                  "model",
                  "load_level",
                  "ran_at",
                  "output_tokens_per_s",
                  "wh_per_successful_task",
                  "cost_per_million_useful_tokens"),
              Stream.of("p50", "p90", "p95", "p99")
                  .flatMap(each -> Stream.of("ttft_" + each + "_ms", "tpot_" + each + "_ms")))
          .collect(Collectors.toUnmodifiableSet());

  private RunsTable() {}

  /** {@code runs} are the rows of a {@link RunList}. */
  static ReportTable<Fields> of(List<Fields> runs) {
    return figures(runs, (table, column) -> {})
        .text("Flags", row -> state(row) + String.join(", ", flags(row)));
  }

  /**
   * With only the number of each run's flags, which leads to them.
   *
   * @param sortable is told what the table's last column stands for, as each is added
   */
  public static ReportTable<Fields> brief(
      List<Fields> runs, BiConsumer<ReportTable<Fields>, String> sortable) {
    return figures(runs, sortable)
        .text(
            "Notes",
            row ->
                state(row)
                    + (flags(row).contains("SIMULATED")
                        ? "simulated"
                        : flags(row).isEmpty() ? "" : Words.count(flags(row).size(), "flag")))
        .linked(
            row ->
                flags(row).isEmpty()
                    ? null
                    : Address.run(String.valueOf(row.raw("run"))).at("flags"));
  }

  private static String state(Fields run) {
    return "complete".equals(run.text("state")) ? "" : run.text("state") + " ";
  }

  private static List<String> flags(Fields run) {
    return requireNonNullElse(run.list("flags"), List.of());
  }

  private static ReportTable<Fields> figures(
      List<Fields> runs, BiConsumer<ReportTable<Fields>, String> sortable) {
    RunLabels labels = new RunLabels(runs);
    ReportTable<Fields> table = new ReportTable<>(runs);
    sortable.accept(
        table
            .text("Run", row -> row.text("run"))
            .linked(row -> Address.run(String.valueOf(row.raw("run")))),
        "run");
    sortable.accept(table.text("Model", row -> row.text("model")), "model");
    sortable.accept(table.text("Load", labels::load), "load_level");
    table.text("Configuration", labels::configuration);
    sortable.accept(table.text("Day", row -> day(row.text("ran_at"))), "ran_at");
    sortable.accept(
        table.number("Tokens a second", row -> plain(row.number("output_tokens_per_s"))),
        "output_tokens_per_s");
    for (String latency : List.of("ttft", "tpot")) {
      Tail tail = Tail.ofRuns(runs, latency);
      sortable.accept(table.latency(tail, row -> row), tail.figure());
    }
    sortable.accept(
        table.number("Wh per success", row -> plain(row.number("wh_per_successful_task"))),
        "wh_per_successful_task");
    table.text("Boundary", row -> row.text("boundary"));
    sortable.accept(
        table.number(
            "Cost per million useful tokens",
            row -> money(row.number("cost_per_million_useful_tokens"), row.text("currency"))),
        "cost_per_million_useful_tokens");
    return table;
  }
}
