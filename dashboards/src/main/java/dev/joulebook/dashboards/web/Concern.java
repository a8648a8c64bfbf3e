package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.session.PageSession;
import java.util.ArrayList;
import java.util.List;

/** Something that makes figures missing or doubtful, and what to do about it. */
record Concern(Link link, String remedy) {
  /** {@code query} gives a row for each {@code noun} that it holds of. */
  private record Check(String query, String noun, String state, String remedy) {}

  private static final List<Check> CHECKS =
      List.of(
          new Check(
              "SELECT * FROM set_aside",
              "result",
              "could not be settled",
              "Each row gives its cause and remedy; joulebook doctor checks the files."),
          new Check(
              "SELECT run, ran_at FROM runs WHERE state = 'incomplete'",
              "run",
              "ended incomplete",
              "Import the rest, or delete what is not wanted."),
          new Check(
              "SELECT run, list(message) AS messages FROM run_flags\nWHERE code IN ('IMPLAUSIBLE_POWER', 'LOW_COVERAGE', 'SHARED_METER') GROUP BY run",
              "run",
              "with doubtful energy",
              "Each run's flags say what was wrong with its meters."),
          new Check(
              "SELECT * FROM rejects",
              "line",
              "of input rejected",
              "Each row gives the file and the reason; mend the line, and import it again."),
          new Check(
              "SELECT * FROM assignment_conflicts",
              "assignment",
              "left out for overlapping another",
              "Correct one of each pair with a higher version."),
          new Check(
              "SELECT host, sum(metered_hours) / sum(host_hours) AS coverage\n"
                  + HomePage.LAST_MONTH
                  + "\nGROUP BY host HAVING coverage < 0.95 AND count(total_cost) > 0 AND count(billed_kwh) = count(energy_wh) ORDER BY coverage",
              "priced host",
              "metered for under 95% of the newest month",
              "Energy and electricity are too low by what was missed; check the meters."),
          new Check(
              "SELECT host, sum(accelerator_hours) AS accelerator_hours\n"
                  + HomePage.LAST_MONTH
                  + "\n  AND total_cost IS NULL AND accelerator_hours > 0 GROUP BY host ORDER BY host",
              "host",
              "with GPUs that have no price",
              "They add nothing to the bill; import their prices under hosts: in a YAML file."));

  static List<Concern> all(PageSession session) {
    List<Concern> concerns = new ArrayList<>();
    for (Check check : CHECKS) {
      Fields found =
          session.newest("SELECT count(*) AS n FROM (" + check.query() + ")").named().get(0);
      long count = found.required("n", found::total);
      if (count > 0) {
        concerns.add(
            new Concern(
                new Link(
                    Words.count(count, check.noun()) + " " + check.state() + ".",
                    Address.sql(check.query())),
                check.remedy()));
      }
    }
    return concerns;
  }
}
