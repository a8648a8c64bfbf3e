package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.many;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.ratio;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.time;
import static dev.joulebook.dashboards.report.Amounts.times;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static dev.joulebook.dashboards.report.Amounts.with;
import static dev.joulebook.dashboards.report.FleetTable.dearestFirst;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.billing.Grouping;
import dev.joulebook.warehouse.billing.LineSource;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.billing.Statement;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fleet's statement for a period: what it cost, and who held it. */
public final class FleetReport {
  static final double WELL_METERED = 0.95;

  private final Statement byTeam;
  private final List<Fields> totals;
  private final String boundary;

  FleetReport(Database database, Period period, @Nullable Boundary at) {
    byTeam = Statement.of(database, period, Grouping.TEAM, at);
    totals = byTeam.totals().named();
    boundary = boundary(byTeam.boundary());
  }

  public static Page of(Database database, Period period, @Nullable Boundary at) {
    FleetReport report = new FleetReport(database, period, at);
    Page page =
        new Page(
            "Fleet statement",
            report.period()
                + (report.byTeam.closedAt() == null
                    ? ", still open to revision"
                    : ", closed on " + time(report.byTeam.closedAt())));
    page.say(report.answer());
    if (report.isEmpty()) {
      report.adjustmentsAndNotes(page, database);
      return page;
    }
    page.say(
        "A team pays for the accelerator-hours that it holds, busy or idle. Time without a meter reading is left out of the energy.");
    if (report.isSimulated()) {
      page.warnOfSimulation();
    }
    if (report.totals.stream()
        .anyMatch(total -> requireNonNullElse(total.number("coverage"), 1.0) < WELL_METERED)) {
      page.warn(
          "Not all was metered.",
          "Energy, electricity and emissions are too low by what was missed; see Notes.");
    }
    figures(page, report.totals, report.boundary);
    FleetTable table = new FleetTable(report.boundary);
    LineSource source = report.byTeam.source();
    report
        .teams(page.section("By team"))
        .table(
            table
                .of(
                    "Team",
                    report.byTeam.rows().named(),
                    report.totals,
                    team -> Address.fleet(period, at).with("team", team))
                .from(source.summary(Grouping.TEAM)));
    FleetBreakdown breakdown =
        new FleetBreakdown(
            report.totals, report.byTeam.rows().named(), source.summary(Grouping.TEAM));
    breakdown.waste(page.section("Waste"));
    breakdown.energy(page.section("Where the billed energy went"));
    breakdown.carbon(page.section("Carbon"));
    new FleetCharts(report.totals, report.boundary)
        .days(page.section("By day"), report.byTeam.regrouped(database, Grouping.DAY).named());
    page.section("What a token cost in production")
        .table(report.tokens().from(source.summary(Grouping.TEAM)))
        .note(
            "Over the days on which usage, hardware and meters cover the same time. Where only output tokens are counted, they are not called useful.");
    page.section("By model")
        .table(
            table
                .of(
                    "Model",
                    report.byTeam.regrouped(database, Grouping.MODEL).named(),
                    List.of(),
                    model -> null)
                .from(source.summary(Grouping.MODEL)));
    report.adjustmentsAndNotes(page, database);
    Map<String, String> method = new LinkedHashMap<>();
    method.put(
        "Accelerators",
        "Each GPU's time goes to the pods and jobs that held it, else to its assignment, else to unassigned. Owner rules give the holders their teams.");
    method.put(
        "Prices",
        "Each price and grid intensity is that of the GPU's assignment, else the site's tariff for that minute, else the host's.");
    method.put(
        "Energy",
        "Metered "
            + report.boundary
            + ". A holder bears its share of each GPU's energy, and the rest of the host by its share of all the GPUs. This is an allocation, and holds no estimate.");
    method.put(
        "Electricity and CO₂e",
        "They rest on each host's own widest meter. Below the wall, other_watts gives an estimate of the wall; without it they are partial. Energy at the wall, metered or estimated, is multiplied by the PUE, which stands for cooling and distribution.");
    method.put(
        "Time metered",
        "The share of host-hours with a meter reading. Below 100%, energy, electricity and CO₂e are too low by what was missed.");
    method.put(
        "A dash",
        "Not measured or not priced, which is not the same as zero. Currencies are never added together.");
    page.section("Method").terms(method);
    return page;
  }

  private void adjustmentsAndNotes(Page page, Database database) {
    page.section("Adjustments to closed months")
        .table(
            new FleetTable(boundary)
                .of("Team", byTeam.adjustments().named(), List.of(), team -> null)
                .from(byTeam.source().adjustments(database)))
        .note(
            "Data that arrived after those months were closed. These amounts come on top of the figures above.");
    byTeam.notes().forEach(page.section("Notes")::say);
  }

  boolean isEmpty() {
    return totals.isEmpty();
  }

  boolean isSimulated() {
    return totals.stream().anyMatch(total -> Objects.equals(total.truth("simulated"), true));
  }

  String period() {
    return inWords(byTeam.period());
  }

  static String inWords(Period period) {
    return period.month() == null
        ? period.toString()
        : period.month().format(DateTimeFormatter.ofPattern("MMMM uuuu", Locale.ENGLISH))
            + period.toString().replaceFirst("^\\S+", "");
  }

  String answer() {
    if (isEmpty()) {
      return "There is no reading, hold, assignment or usage in this period.";
    }
    String used =
        sum("energy_kwh") == null
            ? "no energy was metered " + boundary
            : "used " + energy(times(sum("energy_kwh"), 1000)) + " " + boundary;
    if (costs().isEmpty()) {
      return (sum("energy_kwh") == null ? sentence(used) : "The fleet " + used)
          + ". No price is set, so its cost is unknown.";
    }
    String whole =
        "The fleet cost "
            + String.join(" plus ", costs())
            + (sum("energy_kwh") == null ? "; " : " and ")
            + used
            + ".";
    List<Fields> payers =
        dearestFirst(byTeam.rows().named()).stream()
            .filter(row -> row.raw("total_cost") != null)
            .toList();
    return costs().size() > 1 || payers.size() < 2
        ? whole
        : "%s The largest share, %s, falls to %s."
            .formatted(
                whole,
                percent(ratio(payers.get(0).number("total_cost"), sum("total_cost"))),
                name(payers.get(0)));
  }

  Section teams(Section section) {
    return new FleetCharts(totals, boundary).teams(section, dearestFirst(byTeam.rows().named()));
  }

  static void figures(Page page, List<Fields> totals, String boundary) {
    for (Fields total : totals.stream().filter(row -> row.raw("total_cost") != null).toList()) {
      String currency = total.text("currency");
      page.figure(
          "Total cost",
          money(total.number("total_cost"), currency),
          "accelerators %s, electricity %s"
              .formatted(
                  money(total.number("accelerator_cost"), currency),
                  money(total.number("energy_cost"), currency)));
      if (total.raw("idle_cost") != null) {
        page.figure(
            "Idle cost",
            money(total.number("idle_cost"), currency),
            percent(ratio(total.number("idle_cost"), total.number("total_cost")))
                + " of the total, for GPUs that were held and idle");
      }
    }
    page.figure("Accelerator-hours", whole(sum(totals, "accelerator_hours")), "busy or idle");
    page.figure(
        "Energy " + boundary,
        energy(times(sum(totals, "energy_kwh"), 1000)),
        totals.stream()
            .map(total -> total.number("coverage"))
            .filter(Objects::nonNull)
            .min(Double::compare)
            .map(
                share ->
                    share > 1 - 1e-9
                        ? "metered throughout"
                        : "metered "
                            + (totals.size() > 1 ? "at least " : "")
                            + percent(share)
                            + " of the time")
            .orElse("not metered"));
    page.figure(
        "Emissions",
        with(sum(totals, "co2e_kg"), "kg"),
        sum(totals, "co2e_kg") == null
            ? "no grid intensity is set"
            : "location-based CO₂e, where a grid intensity is set");
  }

  private ReportTable<Fields> tokens() {
    ReportTable<Fields> grid =
        new ReportTable<>(
                dearestFirst(byTeam.rows().named()).stream()
                    .filter(
                        row -> row.raw("output_tokens") != null || row.raw("useful_tokens") != null)
                    .toList())
            .text("Team", FleetReport::name);
    for (String kind : List.of("output", "useful")) {
      grid.number(sentence(kind) + " tokens", row -> many(row.number(kind + "_tokens")))
          .number(
              "Cost per million " + kind,
              row ->
                  money(row.number("cost_per_million_" + kind + "_tokens"), row.text("currency")))
          .number(
              "Wh per million %s, %s".formatted(kind, boundary),
              row -> plain(row.number("wh_per_million_" + kind + "_tokens")))
          .number(
              "g CO₂e per million " + kind,
              row -> plain(row.number("co2e_g_per_million_" + kind + "_tokens")));
    }
    return grid;
  }

  private List<String> costs() {
    return totals.stream()
        .filter(total -> total.raw("total_cost") != null)
        .map(total -> money(total.number("total_cost"), total.text("currency")))
        .toList();
  }

  /** Over the totals of each currency. */
  private @Nullable Double sum(String column) {
    return sum(totals, column);
  }

  static @Nullable Double sum(List<Fields> rows, String column) {
    return rows.stream()
        .map(row -> row.number(column))
        .filter(Objects::nonNull)
        .reduce(Double::sum)
        .orElse(null);
  }

  static String name(Fields row) {
    return requireNonNullElse(row.text("name"), "(not named)");
  }
}
