package dev.joulebook.dashboards.web;

import static j2html.TagCreator.article;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.p;
import static j2html.TagCreator.pre;

import dev.joulebook.dashboards.report.Page;
import java.util.List;

/** What a page says while the warehouse has nothing for it. */
final class GettingStarted {
  private record Way(String title, String words, String commands) {}

  private static final Way DEMO =
      new Way(
          "Try it",
          "Fill the warehouse with a simulated fleet, and reload this page.",
          "joulebook demo");
  private static final Way IMPORT =
      new Way(
          "Import benchmarks",
          "The results of vLLM, SGLang, GuideLLM, AIPerf, inference-perf and MLPerf, with their power logs.",
          "joulebook import results/");
  private static final Way BENCH =
      new Way(
          "Measure a server",
          "Any that speaks OpenAI's API; docs/bench.md explains the file.",
          "joulebook bench experiment.yaml");
  private static final Way METER =
      new Way(
          "Meter the fleet",
          "Run the agent on each host, and import what the hosts cost; see docs/fleet.md.",
          "joulebook collect\njoulebook import hosts.yaml");
  private static final Way CALLS =
      new Way(
          "Send production calls",
          "Point OpenTelemetry's exporter at /v1/traces of this address, or import a gateway's log; see docs/calls.md.",
          "joulebook import spans.jsonl");

  private GettingStarted() {}

  static Screen home() {
    return of("Welcome to Joulebook", "The warehouse is empty.", DEMO, IMPORT, BENCH, METER, CALLS);
  }

  static Screen runs(String subject) {
    return of(subject, "No benchmark has figures yet.", IMPORT, BENCH, DEMO);
  }

  static Screen services() {
    return of("Services", "No service has calls or hardware yet.", CALLS, DEMO);
  }

  static Screen fleet() {
    return of("Fleet", "No host has a reading, a holder or an assignment yet.", METER, DEMO);
  }

  private static Screen of(String subject, String state, Way... ways) {
    Page page = new Page(subject, subject);
    page.say(state);
    page.say(
        "Give each command the --warehouse that serve has, or from another machine --server with this address.");
    page.section("")
        .onWeb(
            div(each(
                    List.of(ways),
                    way -> article(h2(way.title()), p(way.words()), pre(code(way.commands())))))
                .withClass("cards"));
    return new Screen(page);
  }
}
