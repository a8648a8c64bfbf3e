package dev.joulebook.dashboards.web;

import static dev.joulebook.dashboards.report.Amounts.millis;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.ReportTable;
import dev.joulebook.dashboards.report.RunReport;
import dev.joulebook.dashboards.report.Section;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.decisions.MacroCall;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.PageSession;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** One run's report, and the requests of any span of it. */
final class RunPage {
  private static final int MOST_REQUESTS = 100;
  private static final Set<String> SLOWEST_BY = Set.of("ttft_ms", "tpot_ms", "e2e_ms");

  private RunPage() {}

  static Screen of(PageSession session, Address here, String run) {
    List<Fields> found = session.newest("FROM runs WHERE run = " + Sql.literal(run)).named();
    if (found.isEmpty()) {
      throw new NotFoundException(
          "there is no run %s; it may have been deleted, or its first events may still be on their way"
              .formatted(Words.quote(run)));
    }
    Fields contract = found.get(0);
    session.narrowToRuns(List.of(run));
    if (!"complete".equals(contract.text("state"))) {
      session.narrowToReadings(RunsPage.texts(contract.raw("hosts")));
    }
    Database database = session.snapshot();
    Screen screen =
        new Screen(
                RunReport.of(
                    database, run, page -> requests(page.section("Requests"), database, here, run)))
            .under("Runs", RunsPage.ALL)
            .with(Controls.kept(here, "name"));
    screen.target = "requests";
    screen.watched = "running".equals(contract.text("state"));
    if (!screen.watched) {
      String curve = String.valueOf(contract.raw("curve"));
      screen
          .offering("Its curve", Address.curve(curve))
          .offering("Its history", Address.history(curve))
          .forwardable(here);
    }
    return screen;
  }

  private static void requests(Section section, Database database, Address here, String run) {
    Parameters given = new Parameters(here);
    Double from = given.amount("from_s");
    Double to = given.amount("to_s");
    String order = requireNonNullElse(here.get("sort"), "e2e_ms");
    if (!SLOWEST_BY.contains(order)) {
      throw new BadInputException("requests are sorted by ttft_ms, tpot_ms or e2e_ms");
    }
    section.onWeb(
        each(
            p(
                "Drag over a chart, or give a span of seconds, to list the requests that were in flight then."),
            div(
                    Controls.field("From second", Controls.number("from_s", from).withId("from_s")),
                    Controls.field("To second", Controls.number("to_s", to).withId("to_s")),
                    Controls.kept(here, "sort"),
                    button("List them").withId("list"))
                .withClass("controls")));
    if (from == null && to == null) {
      return;
    }
    String query =
        "%s\nORDER BY %s DESC NULLS LAST, id LIMIT %d"
            .formatted(
                MacroCall.of(
                        "requests_between",
                        run,
                        requireNonNullElse(from, 0.0),
                        requireNonNullElse(to, 1e9))
                    .query()
                    .replaceFirst("\\*", "*, count(*) OVER () AS in_span"),
                order,
                MOST_REQUESTS);
    List<Fields> requests = database.query(query).named();
    if (requests.isEmpty()) {
      section.say("No request was in flight in that span, or retention has pruned them.");
      return;
    }
    long all = requests.get(0).required("in_span", requests.get(0)::total);
    ReportTable<Fields> table =
        new ReportTable<>(requests)
            .from(query)
            .text("Request", row -> row.text("id"))
            .text("Class", row -> row.text("class"))
            .number(
                "Sent at second", row -> String.format(Locale.ROOT, "%,.3f", row.number("sent_s")))
            .number("Input tokens", row -> whole(row.number("input_tokens")))
            .number("Output tokens", row -> whole(row.number("output_tokens")));
    for (String latency : List.of("ttft_ms", "tpot_ms", "e2e_ms")) {
      table
          .number(
              latency.replace("_ms", "").toUpperCase(Locale.ROOT),
              row -> millis(row.number(latency)))
          .sortedAt(
              here.with("sort", latency).at("requests"),
              latency.equals(order) ? "descending" : null);
    }
    section
        .say(
            Words.count(all, "request")
                + " in flight, the slowest first"
                + (all > MOST_REQUESTS ? "; these are " + MOST_REQUESTS + " of them." : "."))
        .table(
            table
                .text("Missed", row -> requireNonNullElse(row.text("missed"), ""))
                .text("Error", row -> Words.shorten(Objects.toString(row.raw("error"), ""), 200)));
  }
}
