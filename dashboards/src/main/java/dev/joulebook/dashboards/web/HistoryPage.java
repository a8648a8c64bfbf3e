package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.HistoryReport;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.dashboards.report.Section;
import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.PageSession;
import java.util.List;

/** The newest change points of all curves, or the history of some. */
final class HistoryPage {
  static final Address ALL = Address.of("/history");
  private static final int MOST_CHANGES = 200;

  /**
   * A history goes on through the versions of an engine, and so through the curves named after
   * them.
   */
  private static final String LINEAGE = "coalesce(replace(curve, engine, _stack(engine)), curve)";

  private HistoryPage() {}

  static Screen of(PageSession session, Address here) {
    List<String> curves = here.all("curve");
    if (curves.isEmpty()) {
      return changes(session);
    }
    new ChosenRuns(
            session,
            here,
            "(curve IN (SELECT unnest([curve, %1$s]) FROM runs WHERE %2$s) OR %1$s IN (SELECT unnest([curve, %1$s]) FROM runs WHERE %2$s))"
                .formatted(LINEAGE, Sql.in("curve", curves)))
        .require("curve", curves);
    return new Screen(HistoryReport.of(session.snapshot(), RunSelection.ALL.and("curve", curves)))
        .under("History", ALL)
        .offering("The curve", CurvesPage.ALL.withAll("curve", curves))
        .forwardable(here);
  }

  private static Screen changes(PageSession session) {
    String query =
        "SELECT * FROM change_points ORDER BY ran_at DESC, curve, point, name LIMIT "
            + MOST_CHANGES;
    List<Fields> changes = session.newest(query).named();
    Page page = new Page("History", "Change points");
    if (changes.isEmpty()) {
      page.say("No figure is known to have shifted.");
      page.say(
          "A point is searched once it has been measured in five sessions, as by a nightly benchmark. Each curve's page leads to its history.");
    }
    Section section = page.section("").table(HistoryReport.changes(changes, true).from(query));
    if (changes.size() == MOST_CHANGES) {
      section.note(
          "The newest " + MOST_CHANGES + ". A curve's own history has all of its changes.");
    }
    return new Screen(page).offering("Choose a curve", CurvesPage.ALL);
  }
}
