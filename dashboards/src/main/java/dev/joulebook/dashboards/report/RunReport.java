package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.exact;
import static dev.joulebook.dashboards.report.Amounts.millis;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.range;
import static dev.joulebook.dashboards.report.Amounts.ratio;
import static dev.joulebook.dashboards.report.Amounts.time;
import static dev.joulebook.dashboards.report.Amounts.times;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static dev.joulebook.dashboards.report.Amounts.with;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run: what a success cost, and how the run went. */
public final class RunReport {
  private static final List<Map.Entry<String, String>> LATENCIES =
      List.of(
          Map.entry("ttft", "Time to first token"), Map.entry("tpot", "Time per output token"),
          Map.entry("itl", "Gap between chunks"), Map.entry("e2e", "Whole request"),
          Map.entry("queue", "Wait in the client"), Map.entry("task", "Whole task"));
  private final RunRows views;
  private final Fields contract;
  private final Fields headline;
  private final Fields point;
  private final Fields cost;
  private final @Nullable String currency;
  final Evidence evidence;

  RunReport(Database database, String run) {
    views = new RunRows(database, run);
    contract = views.row("runs");
    if (contract.names().isEmpty()) {
      throw new BadInputException(
          "run %s has no result yet; wait for serve, or run recompute".formatted(run));
    }
    headline = views.row("_headlines");
    point = views.row("operating_points");
    cost = views.row("run_costs");
    currency = cost.text("currency");
    evidence = new Evidence(database, List.of(run));
  }

  public static Page of(Database database, String run) {
    return of(database, run, page -> {});
  }

  /**
   * {@code besideTimeline} may add sections under the charts of a run whose requests have times.
   */
  public static Page of(Database database, String run, Consumer<Page> besideTimeline) {
    RunReport report = new RunReport(database, run);
    Page page = new Page("Run report", run);
    report.fill(page, besideTimeline);
    report.evidence.addTo(page);
    page.section("Method").terms(Evidence.method());
    return page;
  }

  /** The charts of several runs, laid over each other. */
  public static void overlay(Section section, Database database, List<String> runs) {
    Map<String, List<Fields>> slices =
        database
            .query("FROM timeline WHERE %s ORDER BY run, offset_s".formatted(Sql.in("run", runs)))
            .named()
            .stream()
            .collect(
                Collectors.groupingBy(
                    row -> row.required("run", row::text), TreeMap::new, Collectors.toList()));
    slices.values().stream()
        .flatMap(List::stream)
        .mapToDouble(
            row -> row.required("offset_s", row::number) + row.required("bucket_s", row::number))
        .max()
        .ifPresent(seconds -> RunCharts.ofWindow(seconds).overlay(section, slices));
  }

  void fill(Page page) {
    fill(page, unused -> {});
  }

  private void fill(Page page, Consumer<Page> besideTimeline) {
    page.say(answer());
    page.say(context());
    evidence.warn(page);
    if (point.names().isEmpty()) {
      new RunProgress(views.database(), contract).addTo(page);
    } else {
      figures(page);
      List<Fields> slices = views.rows("timeline", "offset_s");
      RunCharts.ofWindow(requireNonNullElse(point.number("duration_s"), 1.0))
          .addTo(
              page.section("How the run went"),
              contract,
              slices,
              views.rows("gauge_timeline", "name, offset_s"));
      if (slices.stream().anyMatch(slice -> slice.raw("in_flight") != null)) {
        besideTimeline.accept(page);
      }
      latencies(page.section("Latency").charts(LatencyBars.of(point)));
      new RunSpending(views, cost, headline.text("boundary")).addTo(page);
      classes(page.section("Classes of request"));
      page.section("The source tool's own figures")
          .table(
              views
                  .table("reported_figures", "name")
                  .text("Figure", row -> row.text("name"))
                  .number("Reported", row -> exact(row.number("reported")))
                  .number("Recomputed", row -> exact(row.number("recomputed")))
                  .text("Why", row -> row.text("explanation")));
    }
  }

  static String latencyName(String kind) {
    return LATENCIES.stream()
        .filter(each -> each.getKey().equals(kind))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(kind);
  }

  private String answer() {
    if (point.names().isEmpty()) {
      return "running".equals(contract.text("state"))
          ? "This run is still going, so it has no figures yet."
          : "This run is %s, and has no figures.".formatted(contract.text("state"));
    }
    if (Objects.equals(point.total("successful_tasks"), 0L)) {
      return "No task succeeded, so there is no energy or cost per success.";
    }
    List<String> spent = new ArrayList<>();
    Double each = cost.number("cost_per_successful_task");
    // A fraction of a cent is hard to read.
    int tasks = each != null && each > 0 && each < 0.01 ? 1000 : 1;
    if (headline.raw("boundary") != null) {
      spent.add(
          "took %s %s"
              .formatted(
                  energy(times(headline.number("wh_per_successful_task"), tasks)),
                  boundary(headline.text("boundary"))));
    }
    if (each != null) {
      spent.add("cost " + money(each * tasks, currency));
    }
    String verdict =
        point.raw("meets_slo") == null || !hasLimits()
            ? ""
            : Objects.equals(point.truth("meets_slo"), true)
                ? " The run met its SLO."
                : " The run missed its SLO.";
    if (!spent.isEmpty()) {
      return (tasks == 1 ? "A successful task " : "A thousand successful tasks ")
          + String.join(" and ", spent)
          + "."
          + verdict;
    }
    return (point.raw("output_tokens_per_s") == null
            ? "The run's throughput is unknown"
            : "The run delivered %s output tokens a second"
                .formatted(plain(point.number("output_tokens_per_s"))))
        + "; energy and cost per success are unknown."
        + verdict;
  }

  private boolean hasLimits() {
    return contract.names().stream()
        .anyMatch(
            key ->
                key.startsWith("slo_")
                    && !key.equals("slo_attainment")
                    && contract.raw(key) != null);
  }

  private String context() {
    List<String> parts = new ArrayList<>();
    Stream.of("model", "engine", "system")
        .map(contract::text)
        .filter(Objects::nonNull)
        .forEach(parts::add);
    if (contract.raw("concurrency") != null) {
      parts.add("concurrency " + whole(contract.number("concurrency")));
    }
    if (contract.raw("rate_per_s") != null) {
      parts.add(exact(contract.number("rate_per_s")) + " arrivals a second");
    }
    if (point.raw("duration_s") != null) {
      parts.add("a window of " + with(point.number("duration_s"), "s"));
    }
    if (contract.raw("ran_at") != null) {
      parts.add(time(contract.text("ran_at")));
    }
    parts.add(
        contract.text("state")
            + (contract.raw("revision") == null ? "" : ", revision " + contract.text("revision")));
    return String.join(" · ", parts) + (hasLimits() ? "" : " · no latency limit was set");
  }

  private void figures(Page page) {
    page.figure(
        "Cost per million useful tokens",
        money(cost.number("cost_per_million_useful_tokens"), currency),
        cost.raw("total_cost") == null
            ? "no price was set, or a quantity is unknown"
            : money(cost.number("total_cost"), currency) + " for the whole run");
    page.figure(
        "Energy per successful task",
        energy(headline.number("wh_per_successful_task")),
        headline.raw("boundary") == null
            ? "not measured; see Flags"
            : "%s; bounds %s"
                .formatted(
                    boundary(headline.text("boundary")),
                    range(
                        plain(headline.number("wh_per_successful_task_low")),
                        with(headline.number("wh_per_successful_task_high"), "Wh"))));
    page.figure(
        "Successful tasks",
        percent(ratio(point.number("successful_tasks"), point.number("tasks"))),
        point.raw("successful_tasks") == null
            ? "the source does not say"
            : "%s of %s, in %s attempts"
                .formatted(
                    whole(point.number("successful_tasks")),
                    whole(point.number("tasks")),
                    whole(point.number("attempts"))));
    page.figure(
        "Output tokens a second",
        plain(point.number("output_tokens_per_s")),
        point.raw("tokens_per_s_per_user") == null
            ? ""
            : plain(point.number("tokens_per_s_per_user")) + " for each user");
    Tail ttft = Tail.ofRuns(List.of(point), "ttft");
    page.figure(
        "Time to first token, " + ttft.percentile(),
        millis(ttft.value(point)),
        contract.raw("slo_ttft_ms") == null
            ? ""
            : "the limit is " + exact(contract.number("slo_ttft_ms")) + " ms");
  }

  private void latencies(Section section) {
    ReportTable<Map.Entry<String, String>> grid =
        new ReportTable<>(
                LATENCIES.stream()
                    .filter(
                        kind ->
                            point.names().stream()
                                .anyMatch(
                                    name ->
                                        name.startsWith(kind.getKey() + "_")
                                            && point.raw(name) != null))
                    .toList())
            .from(views.query("operating_points", "run"))
            .text("Latency", Map.Entry::getValue);
    for (String statistic : List.of("mean", "p50", "p90", "p95", "p99", "p999")) {
      grid.number(
          statistic.replace("p999", "p99.9").replace("mean", "Mean"),
          kind -> millis(point.number(kind.getKey() + "_" + statistic + "_ms")));
    }
    section.table(
        grid.number(
            "SLO limit",
            kind ->
                contract.raw("slo_" + kind.getKey() + "_ms") == null
                    ? ""
                    : millis(contract.number("slo_" + kind.getKey() + "_ms"))));
  }

  private void classes(Section section) {
    section.table(
        views
            .table("class_points", "class")
            .text("Class", row -> row.text("class"))
            .number("Tasks", row -> whole(row.number("tasks")))
            .number(
                "Successful",
                row -> percent(ratio(row.number("successful_tasks"), row.number("tasks"))))
            .number("Tokens/s", row -> plain(row.number("output_tokens_per_s")))
            .number("TTFT p95", row -> millis(row.number("ttft_p95_ms")))
            .number("Whole request p95", row -> millis(row.number("e2e_p95_ms"))));
  }
}
