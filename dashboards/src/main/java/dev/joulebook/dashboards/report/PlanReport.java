package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.exact;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.setting;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.PlanAnswer;
import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.warehouse.Database;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A capacity plan: what to run on, and what it will cost. */
public final class PlanReport {
  private static final String RULED_OUT = "Cheaper, but ruled out: see Why";

  private final Answer answer;
  private final List<Fields> candidates;
  private final @Nullable String currency;

  private PlanReport(Answer answer) {
    this.answer = answer;
    candidates = answer.part("candidates").rows().named();
    currency = candidates.get(0).text("currency");
  }

  /** {@code plan} is as {@link PlanAnswer#of} takes it. */
  public static Page of(Database database, String subject, Map<String, Object> plan) {
    Answer answer = PlanAnswer.of(database, subject, plan);
    PlanReport report = new PlanReport(answer);
    Page page = new Page("Capacity plan", report.demand() + " (" + subject + ")");
    Evidence evidence = new Evidence(database, report.runs(database));
    report.candidates.stream()
        .filter(row -> "chosen".equals(row.text("status")))
        .findFirst()
        .ifPresentOrElse(
            best -> report.open(page, best),
            () -> page.say("No candidate can serve this demand. The reasons are below."));
    evidence.warn(page);
    page.section("What each candidate costs")
        .charts(report.monthly(), report.growth())
        .table(report.table());
    page.section("Why").table(ReportTable.of(answer.part("outcome"))).notesOf(answer);
    page.section("What each candidate is").table(ReportTable.of(answer.part("candidates")));
    page.section("What each candidate needs").table(ReportTable.of(answer.part("size")));
    page.section("As traffic grows")
        .table(ReportTable.of(answer.part("traffic")))
        .note("Costs are in " + report.currency + ".");
    page.section("Assumptions").terms(assumed(plan));
    evidence.addTo(page);
    Map<String, String> method = new LinkedHashMap<>();
    method.put(
        "Size",
        "Enough replicas to serve the peak, after growth, with the headroom left free, at the best measured rate that meets the SLO; and then the spares.");
    method.put(
        "Cost",
        "A month is 730 hours. Every accelerator is paid for, busy or idle, and the cost of outages is added. Owned hardware costs its depreciation and its electricity.");
    method.put(
        "Choice",
        "The lowest monthly cost wins, with the migration spread over the plan's horizon. Among those within the tie band, the lower risk wins.");
    method.putAll(Evidence.method());
    page.section("Method").terms(method);
    return page;
  }

  private String demand() {
    Fields any = candidates.get(0);
    return "Serving a peak of %s %s"
        .formatted(
            exact(any.number("target_demand")),
            any.required("demand_unit", any::text).replace("_per_s", " a second"));
  }

  private void open(Page page, Fields best) {
    Double saving = best.number("monthly_saving");
    boolean saves = saving != null && saving > 0;
    page.say(
        "%s: “%s” serves the demand for %s a month%s."
            .formatted(
                sentence(best.required("decision", best::text)),
                best.text("candidate"),
                money(best.number("monthly_cost"), currency),
                saves ? ", which is " + money(saving, currency) + " less than today's stack" : ""));
    page.say(
        sentence(best.required("reason", best::text))
            + ". "
            + answer.verdict().lines().skip(1).collect(joining(" ")));
    page.figure(
        "Cost a month",
        money(best.number("monthly_cost"), currency),
        money(best.number("cost_per_million_useful_tokens"), currency)
            + " per million useful tokens");
    if (saves) {
      page.figure(
          "Saved a month",
          money(saving, currency),
          "against the current stack, sized for the same demand");
      if (requireNonNullElse(best.number("migration_cost"), 0.0) > 0) {
        page.figure(
            "Payback",
            months(best),
            "on a migration of " + money(best.number("migration_cost"), currency));
      }
    }
    if (best.raw("accelerators") != null) {
      page.figure(
          "Accelerators",
          whole(best.number("accelerators")),
          percent(best.number("utilization"))
              + " used at mean demand"
              + (requireNonNullElse(best.number("purchase_cost"), 0.0) > 0
                  ? "; %s to buy, for %s"
                      .formatted(
                          whole(best.number("accelerators_to_buy")),
                          money(best.number("purchase_cost"), currency))
                  : ""));
    }
  }

  private Chart monthly() {
    List<Fields> priced =
        candidates.stream().filter(row -> row.raw("monthly_cost") != null).toList();
    Chart chart =
        new Chart(Kind.BARS, "Cost a month", "Outages included; migration is not.")
            .hollowMeans(RULED_OUT)
            .axis("y", "")
            .categories(priced.stream().map(PlanReport::name).toList());
    for (int i = 0; i < priced.size(); i++) {
      Fields row = priced.get(i);
      String cost = money(row.number("monthly_cost"), currency);
      chart.series(
          name(row),
          i,
          List.of(
              new Mark(
                      i,
                      row.number("monthly_cost"),
                      name(row) + "\n" + cost + "\n" + row.text("reason"))
                  .labelled(cost)
                  .hollow(isCheaperButRuledOut(row, candidates))));
    }
    return chart;
  }

  private Chart growth() {
    Chart chart =
        new Chart(
                Kind.CURVES,
                "Cost a month as traffic grows",
                "Each candidate is sized again for each multiple.")
            .axis("x", "multiple of the planned traffic")
            .axis("y", requireNonNullElse(currency, ""))
            .hollowMeans(RULED_OUT);
    List<Fields> growing = answer.part("traffic").rows().named();
    int slot = 0;
    for (Fields candidate :
        candidates.stream().filter(row -> row.raw("monthly_cost") != null).toList()) {
      chart.series(
          name(candidate),
          slot++,
          growing.stream()
              .filter(row -> name(row).equals(name(candidate)))
              .map(
                  row ->
                      new Mark(
                              row.number("traffic"),
                              row.number("monthly_cost"),
                              "%s at %s×\n%s a month\n%s"
                                  .formatted(
                                      name(row),
                                      exact(row.number("traffic")),
                                      money(row.number("monthly_cost"), currency),
                                      row.text("reason")))
                          .hollow(isCheaperButRuledOut(row, growing)))
              .toList());
    }
    return chart;
  }

  private ReportTable<Fields> table() {
    return new ReportTable<>(candidates)
        .text("Candidate", PlanReport::name)
        .text("Outcome", row -> row.text("status"))
        .number("Accelerators", row -> whole(row.number("accelerators")))
        .number("Cost a month", row -> money(row.number("monthly_cost"), currency))
        .number(
            "Per million useful tokens",
            row -> money(row.number("cost_per_million_useful_tokens"), currency))
        .number(
            "Saved a month",
            row -> isCurrent(row) ? "" : money(row.number("monthly_saving"), currency))
        .number(
            "Migration", row -> isCurrent(row) ? "" : money(row.number("migration_cost"), currency))
        .number("Payback", row -> isCurrent(row) ? "" : months(row))
        .text("Risk", row -> row.text("risk"))
        .marking(row -> "chosen".equals(row.text("status")));
  }

  /** Those of the curves on which candidates rest. */
  private List<String> runs(Database database) {
    List<String> bases =
        candidates.stream()
            .filter(row -> "curve".equals(row.text("source")))
            .map(row -> String.valueOf(row.text("basis")))
            .toList();
    return database
        .query(
            "SELECT run FROM runs SEMI JOIN (SELECT unnest(from_json(?, '[\"VARCHAR\"]')) AS basis) ON starts_with(basis, curve || ' at ')",
            Json.write(bases))
        .named()
        .stream()
        .map(row -> row.required("run", row::text))
        .toList();
  }

  private static Map<String, String> assumed(Map<String, ? extends @Nullable Object> plan) {
    Map<String, String> terms = new LinkedHashMap<>();
    plan.forEach(
        (key, value) -> {
          if (value instanceof List<?> listed) {
            for (Object each : listed) {
              Map<Object, Object> candidate =
                  new LinkedHashMap<>(each instanceof Map<?, ?> keys ? keys : Map.of());
              terms.put("“" + candidate.remove("name") + "”", spelled(candidate));
            }
          } else {
            terms.put(sentence(key.replace('_', ' ')), spelled(value));
          }
        });
    return terms;
  }

  private static String spelled(@Nullable Object value) {
    if (value instanceof Map<?, ?> keys) {
      return keys.entrySet().stream()
          .filter(each -> !Objects.equals(each.getValue(), false))
          .map(
              each ->
                  each.getKey().toString().replace('_', ' ')
                      + (each.getValue() instanceof Map || each.getValue() instanceof List
                              ? " (%s)"
                              : ": %s")
                          .formatted(spelled(each.getValue())))
          .collect(joining(" · "));
    }
    if (value instanceof Number number) {
      return setting(number);
    }
    return value instanceof List<?> list
        ? list.stream().map(PlanReport::spelled).collect(joining("; "))
        : value == null ? "not set" : value.toString();
  }

  private static String months(Fields row) {
    Double months = row.number("payback_months");
    return months == null ? Amounts.UNKNOWN : PlanAnswer.payback(months);
  }

  /** Lest the reader wonder why the lowest figure was not chosen. */
  private static boolean isCheaperButRuledOut(Fields row, List<Fields> all) {
    return row.raw("monthly_cost") != null
        && all.stream()
            .anyMatch(
                other ->
                    "chosen".equals(other.text("status"))
                        && Objects.equals(other.raw("traffic"), row.raw("traffic"))
                        && other.required("monthly_cost", other::number)
                            > row.required("monthly_cost", row::number));
  }

  private static boolean isCurrent(Fields row) {
    return Objects.equals(row.truth("current"), true);
  }

  private static String name(Fields row) {
    return row.text("candidate") + (isCurrent(row) ? " (current)" : "");
  }
}
