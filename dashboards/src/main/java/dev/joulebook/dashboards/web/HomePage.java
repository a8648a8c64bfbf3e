package dev.joulebook.dashboards.web;

import static dev.joulebook.dashboards.report.Amounts.day;
import static j2html.TagCreator.a;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.li;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;
import static j2html.TagCreator.ul;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.HistoryReport;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.dashboards.report.RunsTable;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.session.PageSession;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Objects;

/** What is new, what regressed, and what needs attention. */
final class HomePage {
  private static final int MOST_ROWS = 8;
  private static final String HELD =
      """
      SELECT count(*) AS runs, count(DISTINCT curve) AS curves, max(ran_at) AS newest, bool_or(simulated) AS simulated,
        (SELECT count(DISTINCT service) FROM _service_hours) AS services, (SELECT count(*) FROM _published) AS published
      FROM runs""";

  /** The newest month that has hardware. */
  static final String LAST_MONTH =
      "FROM _present_days WHERE host IS NOT NULL AND day >= (SELECT date_trunc('month', max(day)) FROM _present_days WHERE host IS NOT NULL)";

  /** For each run that brought shifts for the worse which still stand: the largest, throughput first. */
  private static final String REGRESSIONS =
      """
      SELECT * FROM (
        FROM change_points QUALIFY worse AND ran_at = max(ran_at) OVER (PARTITION BY curve, point, name, unit))
      QUALIFY row_number() OVER (PARTITION BY run ORDER BY name <> 'output_tokens_per_s', abs(change_pct) DESC, name) = 1
      ORDER BY ran_at DESC, run LIMIT %d"""
          .formatted(MOST_ROWS);

  private HomePage() {}

  static Screen of(PageSession session) {
    Fields held = session.newest(HELD).named().get(0);
    Fields fleet =
        session
            .newest(
                "SELECT count(DISTINCT host) AS hosts, strftime(max(day), '%Y-%m') AS month "
                    + LAST_MONTH)
            .named()
            .get(0);
    List<Concern> concerns = Concern.all(session);
    long runs = held.required("runs", held::total);
    long services = held.required("services", held::total);
    long hosts = fleet.required("hosts", fleet::total);
    if (runs + services + hosts + held.required("published", held::total) == 0
        && concerns.isEmpty()) {
      return GettingStarted.home();
    }
    List<Fields> regressions = session.newest(REGRESSIONS).named();
    Page page = new Page("Home", "Overview");
    page.say(state(regressions, concerns.size()));
    if (Objects.equals(held.truth("simulated"), true)) {
      page.warn(
          "Simulated data.",
          "Some of these figures come from a model, not from hardware. Base no decision on those.");
    }
    page.section("")
        .onWeb(
            div(
                    tile(
                        RunsPage.ALL,
                        Words.count(runs, "run"),
                        held.raw("newest") == null
                            ? ""
                            : "the newest on " + day(held.text("newest"))),
                    tile(
                        CurvesPage.ALL,
                        Words.count(held.required("curves", held::total), "curve"),
                        "which serves best within the SLO"),
                    tile(
                        ServicesPage.ALL,
                        Words.count(services, "service"),
                        "what production's tokens cost"),
                    tile(
                        FleetPage.ALL,
                        Words.count(hosts, "host"),
                        hosts == 0 ? "" : "with hardware or readings in " + fleet.text("month")))
                .withClass("cards"));
    if (!concerns.isEmpty()) {
      page.section("Needs attention")
          .onWeb(
              ul(each(
                      concerns,
                      concern -> li(concern.link().render(), text(" " + concern.remedy()))))
                  .withClass("concerns"));
    }
    page.section("Regressed").table(HistoryReport.changes(regressions, true).from(REGRESSIONS)).note("One figure of each run that brought a shift for the worse. The curve's history has them all.");
    String newest =
        RunsPage.RUNS
            + "\nJOIN (SELECT run, min(sequence) AS arrived FROM _results GROUP BY run) USING (run)\n"
            + "ORDER BY runs.state <> 'running', arrived DESC, headline.ran_at DESC NULLS LAST, run LIMIT "
            + MOST_ROWS;
    page.section("The runs that arrived last")
        .table(RunsTable.brief(session.newest(newest).named(), (table, column) -> {}).from(newest));
    return new Screen(page);
  }

  private static String state(List<Fields> regressions, int concerns) {
    String matters = concerns == 1 ? "One matter needs attention." : concerns + " matters need attention.";
    if (regressions.isEmpty()) {
      return "No benchmark is known to have regressed" + (concerns == 0 ? ", and nothing needs attention." : ". " + matters);
    }
    return "A benchmark regressed on %s. %s".formatted(day(regressions.get(0).text("ran_at")), concerns == 0 ? "" : matters).strip();
  }

  private static DomContent tile(Address address, String count, String words) {
    return a(strong(count), span(words)).withHref(address.toString());
  }
}
