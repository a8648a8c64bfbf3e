package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.cents;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.many;
import static dev.joulebook.dashboards.report.Amounts.millis;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.ratio;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.ServiceAnswer;
import dev.joulebook.dashboards.answers.ServiceHours;
import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Production services: what a useful token cost, and where the rest of the money went. */
public final class ServiceReport {
  private static final String COST = "cost_per_million_useful_tokens";
  private static final int MOST_TENANTS = 200;

  private ServiceReport() {}

  /** A row for each service, which {@code link} leads to. */
  public static Page ofAll(Database database, ServiceHours hours, Function<String, Address> link) {
    Answer answer = ServiceAnswer.ofAll(database, hours);
    Answer.Part summary = answer.part("summary");
    List<Fields> services = summary.rows().named();
    Page page = new Page("Service report", answer.title());
    if (services.isEmpty()) {
      page.say("No service has calls or hardware in these hours.");
      return page;
    }
    warnIfSimulated(page, services);
    Section section =
        page.section("")
            .table(
                new ReportTable<>(services)
                    .from(summary.query())
                    .text("Service", row -> row.text("service"))
                    .linked(row -> link.apply(row.required("service", row::text)))
                    .number("Calls", row -> whole(row.number("attempts")))
                    .number(
                        "Successful",
                        row -> percent(ratio(row.number("successful_tasks"), row.number("tasks"))))
                    .number("TTFT p95", row -> millis(row.number("ttft_p95_ms")))
                    .number(
                        "Energy per success", row -> energy(row.number("wh_per_successful_task")))
                    .text("Boundary", row -> row.text("energy_boundary"))
                    .number(
                        "Cost per million useful tokens",
                        row -> money(row.number(COST), row.text("currency")))
                    .number(
                        "Total cost", row -> cents(row.number("total_cost"), row.text("currency")))
                    .number(
                        "Idle",
                        row -> percent(ratio(row.number("idle_cost"), row.number("total_cost")))));
    answer.notes().forEach(section::note);
    return page;
  }

  public static Page of(Database database, String service, ServiceHours hours) {
    Answer answer = ServiceAnswer.of(database, service, hours);
    Page page = new Page("Service report", answer.title());
    List<Fields> found = answer.part("summary").rows().named();
    if (found.isEmpty()) {
      page.say("It has neither calls nor hardware in these hours.");
      return page;
    }
    Fields total = found.get(0);
    page.say(opening(answer, total));
    warnIfSimulated(page, found);
    figures(page, total);
    ServiceCharts charts = new ServiceCharts(total);
    charts.overTime(
        page.section("Hour by hour"),
        database
            .query(
                "SELECT * FROM service_points WHERE service = %s AND hour >= '%s' AND hour < '%s' ORDER BY hour"
                    .formatted(Sql.literal(service), hours.from(), hours.to()))
            .named());
    page.section("Where the money went")
        .charts(charts.spending())
        .table(ReportTable.of(answer.part("spending")))
        .note(
            "An allocation: each minute's cost is shared among its calls by their weighted tokens.");
    againstBenchmark(page, answer, charts);
    tenants(page.section("Tenants"), database, service, hours, total);
    page.section("Latency").table(latencies(answer.part("latencies")));
    answer.notes().forEach(page.section("Notes")::say);
    page.section("Method").terms(Evidence.method());
    return page;
  }

  private static String opening(Answer answer, Fields total) {
    if (total.raw(COST) == null) {
      return answer.verdict();
    }
    Optional<Double> benchmark =
        answer.parts().stream()
            .filter(part -> part.name().equals("gap"))
            .flatMap(part -> part.rows().named().stream())
            .filter(row -> "benchmark".equals(row.text("part")))
            .findFirst()
            .map(row -> ratio(total.number(COST), row.number(COST)));
    return "A million useful tokens cost %s%s.%s"
        .formatted(
            money(total.number(COST), total.text("currency")),
            benchmark
                .map(times -> ", which is " + plain(times) + " times the benchmark's best")
                .orElse(""),
            total.raw("wh_per_successful_task") == null
                ? ""
                : " A successful task took %s %s."
                    .formatted(
                        energy(total.number("wh_per_successful_task")),
                        boundary(total.text("energy_boundary"))));
  }

  private static ReportTable<Fields> latencies(Answer.Part part) {
    ReportTable<Fields> table =
        new ReportTable<>(part.rows().named())
            .from(part.query())
            .text(
                "Of answered calls",
                row -> RunReport.latencyName(row.required("latency", row::text)));
    for (String tail : List.of("p50", "p95", "p99", "p999")) {
      table.number(tail.replace("p999", "p99.9"), row -> millis(row.number(tail + "_ms")));
    }
    return table;
  }

  private static void warnIfSimulated(Page page, List<Fields> services) {
    if (services.stream().anyMatch(row -> Objects.equals(row.truth("simulated"), true))) {
      page.warnOfSimulation();
    }
  }

  private static void figures(Page page, Fields total) {
    String currency = total.text("currency");
    page.figure(
        "Cost per million useful tokens",
        money(total.number(COST), currency),
        total.raw("total_cost") == null
            ? "not known; see Notes"
            : money(total.number("total_cost"), currency) + " in all");
    page.figure(
        "Energy per successful task",
        energy(total.number("wh_per_successful_task")),
        total.raw("wh_per_successful_task") == null
            ? "not known; see Notes"
            : boundary(total.text("energy_boundary")));
    page.figure(
        "Successful tasks",
        percent(ratio(total.number("successful_tasks"), total.number("tasks"))),
        "of %s, in %s calls"
            .formatted(many(total.number("tasks")), many(total.number("attempts"))));
    page.figure(
        "Idle cost",
        money(total.number("idle_cost"), currency),
        total.raw("idle_cost") == null
            ? ""
            : percent(ratio(total.number("idle_cost"), total.number("total_cost")))
                + " of the total");
    page.figure("Time to first token, p95", millis(total.number("ttft_p95_ms")), "");
  }

  private static void againstBenchmark(Page page, Answer answer, ServiceCharts charts) {
    Map<String, Answer.Part> parts =
        answer.parts().stream().collect(Collectors.toMap(Answer.Part::name, part -> part));
    Section section = page.section("Production on its benchmark's curve");
    Answer.Part load = parts.get("load");
    Answer.Part curve = parts.get("curve");
    if (load != null && curve != null) {
      charts.onCurve(section, curve.rows().named(), load.rows().named());
    }
    Stream.of("load", "gap", "capacity")
        .map(parts::get)
        .filter(Objects::nonNull)
        .forEach(
            part ->
                section
                    .say(part.heading().replaceFirst(" \\(--.*", "") + ":")
                    .table(ReportTable.of(part)));
  }

  private static void tenants(
      Section section, Database database, String service, ServiceHours hours, Fields total) {
    String boundary = requireNonNullElse(total.text("energy_boundary"), "wall");
    String query =
        """
        SELECT tenant AS name, currency, round(sum(calls)) AS calls, round(sum(input_tokens)) AS input_tokens,
          round(if(count(useful_tokens) = count(*), sum(useful_tokens), NULL)) AS useful_tokens,
          _steady_sum(energy_wh[list_position(boundaries, %s)]) / 1000 AS energy_kwh,
          _steady_sum(_plus(accelerator_cost, energy_cost)) AS total_cost
        FROM _tenant_quarters('%s', '%s') WHERE service = %s
        GROUP BY tenant, currency ORDER BY total_cost DESC NULLS LAST, calls DESC, name LIMIT %d"""
            .formatted(
                Sql.literal(boundary),
                hours.from(),
                hours.to(),
                Sql.literal(service),
                MOST_TENANTS);
    List<Fields> tenants = database.query(query).named();
    section
        .table(
            new ReportTable<>(tenants)
                .from(query)
                .text("Tenant", FleetReport::name)
                .number("Calls", row -> whole(row.number("calls")))
                .number("Input tokens", row -> many(row.number("input_tokens")))
                .number("Useful tokens", row -> many(row.number("useful_tokens")))
                .number("kWh " + boundary(boundary), row -> plain(row.number("energy_kwh")))
                .number("Cost", row -> cents(row.number("total_cost"), row.text("currency")))
                .number(
                    "Share",
                    row -> percent(ratio(row.number("total_cost"), total.number("total_cost")))))
        .note(
            (tenants.size() == MOST_TENANTS
                    ? "The %d that cost most. ".formatted(MOST_TENANTS)
                    : "")
                + "An allocation by weighted tokens, from present data; idle minutes are in no row. The bill of a closed month is that of fleet --by tenant.");
  }
}
