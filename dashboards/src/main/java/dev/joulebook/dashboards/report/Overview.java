package dev.joulebook.dashboards.report;

import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.RunList;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.billing.Statement;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;

/**
 * A whole warehouse: the newest work first, then the fleet's latest month, then what else there is.
 */
public final class Overview {
  private static final int MOST_CURVES = 6;
  private static final int MOST_ROWS = 25;

  /** The newest run with figures, and the runs that did the same work under the same limits. */
  private static final String NEWEST_WORK =
      """
      WITH judged AS (
        SELECT run, curve, ran_at, (model, dataset, workload, "load", simulated, if(model IS NULL, curve, NULL),
          slo_ttft_ms, slo_tpot_ms, slo_e2e_ms, slo_task_ms, slo_tokens_per_s_per_user, slo_attainment, require_verdict) AS work
        FROM runs SEMI JOIN operating_points USING (run) WHERE state = 'complete')
      SELECT curve, count(*) AS runs, min(run) AS run FROM judged
      WHERE work IS NOT DISTINCT FROM (SELECT work FROM judged ORDER BY work[5], ran_at DESC NULLS LAST, run LIMIT 1)
      GROUP BY curve ORDER BY max(ran_at) DESC NULLS LAST, curve LIMIT %d
      """
          .formatted(MOST_CURVES);

  private Overview() {}

  public static Page of(Database database) {
    ZoneId zone = Statement.usualZone(database);
    Period month = Period.of(Period.latestMonth(database, zone), zone);
    Fields held =
        database
            .query(
                """
        SELECT count(*) AS runs, count(DISTINCT curve) AS curves, (SELECT count(*) FROM published_results) AS published,
          (SELECT count(*) FROM rejects) AS rejects, (SELECT count(*) FROM assignments) AS assignments FROM runs
        """)
            .named()
            .get(0);
    long runs = held.required("runs", held::total);
    // Beside runs, meters alone are no fleet: those are the runs' own.
    FleetReport fleet =
        runs == 0 || held.required("assignments", held::total) > 0
            ? new FleetReport(database, month, null)
            : null;
    if (runs == 0 && fleet != null && !fleet.isEmpty()) {
      return FleetReport.of(database, month, null);
    }

    List<Fields> newest = database.query(NEWEST_WORK).named();
    Page page;
    Evidence evidence = null;
    if (newest.isEmpty()) {
      page = new Page("Overview", "The warehouse");
      page.say(runs == 0 ? "The warehouse holds no run yet." : "No run is complete yet.");
    } else if (newest.size() == 1 && Objects.equals(newest.get(0).total("runs"), 1L)) {
      String run = newest.get(0).required("run", newest.get(0)::text);
      RunReport report = new RunReport(database, run);
      page = new Page("Overview", run);
      report.fill(page);
      evidence = report.evidence;
    } else {
      List<String> curves = newest.stream().map(row -> row.required("curve", row::text)).toList();
      CurvesReport report =
          new CurvesReport(database, RunSelection.ALL.and("curve", curves), Judging.AS_DECLARED);
      page = new Page("Overview", report.subject());
      report.fill(page);
      evidence = report.evidence;
    }
    if (fleet != null && !fleet.isEmpty()) {
      fleet
          .teams(
              page.section("The fleet in " + fleet.period())
                  .say(
                      fleet.answer()
                          + (fleet.isSimulated() ? " This includes simulated data." : "")))
          .note("The fleet's own report has the whole statement, with what was not metered.");
    }
    Section contents =
        page.section("In this warehouse")
            .say(
                "%s in %s, %s and %s."
                    .formatted(
                        Words.count(runs, "run"),
                        Words.count(held.required("curves", held::total), "curve"),
                        Words.count(held.required("published", held::total), "published result"),
                        Words.count(held.required("rejects", held::total), "rejected line")));
    if (runs > (evidence == null ? 0 : evidence.runs())) {
      if (evidence != null) {
        page.say(
            "This is the newest work among the %s in the warehouse."
                .formatted(Words.count(runs, "run")));
      }
      contents
          .table(
              RunsTable.of(
                  new RunList(RunSelection.ALL, List.of("-ran_at"), MOST_ROWS)
                      .rows(database)
                      .named()))
          .note(
              "The newest runs, at most %d. They did different work, so the rows are no ranking. The rest of this page is about the newest work alone."
                  .formatted(MOST_ROWS));
    }
    if (evidence != null) {
      evidence.addTo(page);
      page.section("Method").terms(CurvesReport.method());
    }
    // The list of runs goes beyond the newest work.
    page.hide(
        new Addresses(database.query("SELECT DISTINCT endpoint, engine, model FROM runs").named()));
    return page;
  }
}
