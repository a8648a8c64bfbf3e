package dev.joulebook.dashboards.web;

import static dev.joulebook.dashboards.report.Amounts.day;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.CurveAnswer;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.CurvesReport;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.dashboards.report.ReportTable;
import dev.joulebook.dashboards.report.RunReport;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.PageSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The list of curves; or some curves or runs together, under other limits and prices. */
final class CurvesPage {
  static final Address ALL = Address.of("/curves");
  private static final int MOST_OVERLAID = 8;
  private static final String CURVES =
      """
      SELECT curve, max(model) AS model, max(engine) AS engine,
        max(concat_ws(' × ', accelerators, coalesce(accelerator, system)))
          FILTER (coalesce(accelerator, system) IS NOT NULL) AS hardware,
        max(concat_ws(', ', "precision", dataset, workload)) AS workload, max("load") AS "load", count(*) AS runs,
        max(ran_at) AS ran_at, max(output_tokens_per_s) AS peak_tokens_per_s
      FROM runs JOIN (SELECT run, output_tokens_per_s FROM operating_points) USING (run) GROUP BY curve""";

  private CurvesPage() {}

  static Screen of(PageSession session, Address here) {
    List<String> curves = here.all("curve");
    List<String> runs = here.all("run");
    if (curves.isEmpty() && runs.isEmpty()) {
      return list(session, here, "Tick curves to see them together, or two to compare them.");
    }
    String key = runs.isEmpty() ? "curve" : "run";
    ChosenRuns chosen = new ChosenRuns(session, here, Sql.in(key, here.all(key)));
    chosen.require(key, here.all(key));
    Page page =
        CurvesReport.of(
            session.snapshot(),
            RunSelection.ALL.and(key, here.all(key)),
            new CurveAnswer.Options(
                chosen.judging(), null, CurveAnswer.Speed.SYSTEM, null, chosen.prices()));
    if (runs.size() > 1 && runs.size() <= MOST_OVERLAID) {
      RunReport.overlay(page.firstSection("The runs, overlaid"), session.snapshot(), runs);
    }
    Screen screen =
        new Screen(page)
            .under(runs.isEmpty() ? "Curves" : "Runs", runs.isEmpty() ? ALL : RunsPage.ALL)
            .with(Controls.kept(here, key, "boundary"))
            .with(chosen.limitControls())
            .with(chosen.priceControls());
    if (chosen.judging().slo() != null || !chosen.prices().isEmpty()) {
      screen.offering("Reset", ALL.withAll(key, here.all(key)));
    }
    if (runs.isEmpty()) {
      screen.offering("The runs", RunsPage.ALL.withAll("curve", curves));
      screen.offering("History", HistoryPage.ALL.withAll("curve", curves));
    }
    return screen.forwardable(here);
  }

  /** What can be done with ticked runs or curves. */
  static List<Link> actions(String key, List<String> ticked) {
    List<Link> actions = new ArrayList<>();
    if (!ticked.isEmpty()) {
      actions.add(new Link("Overlay", ALL.withAll(key, ticked)));
    }
    if (ticked.size() == 2) {
      actions.add(new Link("Compare", ComparePage.of(key, ticked.get(0), ticked.get(1))));
    }
    return actions;
  }

  static Screen list(PageSession session, Address here, String hint) {
    Listing listing =
        new Listing(
            session,
            here,
            CURVES,
            "curve",
            "curve, model, engine, hardware",
            Set.of("curve", "hardware", "engine", "runs", "ran_at", "peak_tokens_per_s"));
    if (listing.rows.isEmpty() && here.parameters().isEmpty()) {
      return GettingStarted.runs("Curves");
    }
    ReportTable<Fields> table = new ReportTable<>(listing.rows);
    listing.sortable(
        table
            .text("Curve", CurvesPage::name)
            .linked(row -> Address.curve(String.valueOf(row.raw("curve")))),
        "curve");
    listing.sortable(table.text("Hardware", row -> row.text("hardware")), "hardware");
    listing.sortable(table.text("Engine", row -> row.text("engine")), "engine");
    table.text("Workload", row -> Words.shorten(Objects.toString(row.raw("workload"), ""), 70));
    table.text("Load", row -> row.text("load"));
    listing.sortable(table.number("Runs", row -> whole(row.number("runs"))), "runs");
    listing.sortable(
        table.number("Peak tokens a second", row -> plain(row.number("peak_tokens_per_s"))),
        "peak_tokens_per_s");
    listing.sortable(table.text("Newest run", row -> day(row.text("ran_at"))), "ran_at");
    Page page =
        new Page(
            "Curves", listing.rows.isEmpty() ? "Curves" : Words.count(listing.matching, "curve"));
    listing.addTo(page.section(""), table, hint, actions("curve", listing.ticked()));
    return new Screen(page).with(Controls.search(here, "name, model, hardware or engine"));
  }

  /** A name that was made from the contract would only repeat the other columns. */
  private static String name(Fields row) {
    String stored = String.valueOf(row.raw("curve"));
    return Words.shorten(
        stored.contains(" / ")
            ? requireNonNullElse(
                row.text("model"), stored.replaceFirst("(-\\p{XDigit}{6})? / .*", ""))
            : stored,
        70);
  }
}
