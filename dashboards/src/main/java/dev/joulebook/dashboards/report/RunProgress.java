package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.time;
import static dev.joulebook.dashboards.report.Amounts.whole;

import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.List;

/** What has arrived of a run that has no figures yet. */
record RunProgress(Database database, Fields contract) {
  void addTo(Page page) {
    String run = contract.required("run", contract::text);
    List<Fields> slices = database.query(MacroCall.of("run_progress", run).query()).named();
    if (slices.isEmpty()) {
      page.say("None of its requests has arrived.");
      return;
    }
    Fields last = slices.get(slices.size() - 1);
    page.figure(
        "Requests so far",
        whole(FleetReport.sum(slices, "ended")),
        "until " + time(last.text("bucket_start")));
    page.figure("Failed so far", whole(FleetReport.sum(slices, "failures")), "warm-up included");
    double seconds =
        last.required("offset_s", last::number) + last.required("bucket_s", last::number);
    Section section = page.section("So far");
    new RunCharts(seconds, "seconds since the first request")
        .addTo(section, contract, slices, List.of());
    section.note(
        "Provisional. A request counts once it has ended, so the last slices are still filling. Power is that of the run's hosts, as their meters report it.");
  }
}
