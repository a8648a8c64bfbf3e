package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.ComparisonReport;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.PageSession;
import java.util.List;

/** The scorecard of one curve or run against another. */
final class ComparePage {
  private static final Address ALL = Address.of("/compare");

  private ComparePage() {}

  /** {@code key} is "curve" or "run". */
  static Address of(String key, String baseline, String candidate) {
    return ALL.with("a", baseline)
        .with("b", candidate)
        .with("of", key.equals("run") ? "runs" : null);
  }

  static Screen of(PageSession session, Address here) {
    String a = here.get("a");
    String b = here.get("b");
    if (a == null || b == null) {
      return CurvesPage.list(
          session, here, "Tick two curves to compare them. Two runs can be ticked in Runs.");
    }
    String key = "runs".equals(here.get("of")) ? "run" : "curve";
    ChosenRuns chosen =
        new ChosenRuns(
            session,
            here,
            Sql.in(key, List.of(a, b)),
            lendingNoise(session, Sql.in(key, List.of(a))));
    chosen.require(key, List.of(a, b));
    Page page =
        ComparisonReport.of(
            session.snapshot(),
            RunSelection.ALL.and(key, List.of(a)),
            RunSelection.ALL.and(key, List.of(b)),
            chosen.judging());
    return new Screen(page)
        .under("Compare", ALL)
        .with(Controls.kept(here, "a", "b", "of", "boundary"))
        .with(chosen.limitControls())
        .offering("Swap A and B", here.with("a", b).with("b", a))
        .offering("Overlay", CurvesPage.ALL.withAll(key, List.of(a, b)))
        .forwardable(here);
  }

  /** A point of the baseline that was run once takes its noise from other runs of its kind. */
  private static String lendingNoise(PageSession session, String baseline) {
    String kind = "_kind(setup, terms, curve)";
    return Sql.in(
        kind,
        session
            .newest(
                "SELECT %s FROM _run_figures WHERE %s AND complete QUALIFY count(*) OVER (PARTITION BY setup) = 1"
                    .formatted(kind, baseline))
            .rows()
            .stream()
            .map(row -> String.valueOf(row.get(0)))
            .toList());
  }
}
