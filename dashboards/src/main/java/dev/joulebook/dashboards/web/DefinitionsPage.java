package dev.joulebook.dashboards.web;

import static j2html.TagCreator.dd;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;

import dev.joulebook.dashboards.report.Definition;
import dev.joulebook.dashboards.report.Page;
import java.util.Arrays;
import java.util.Comparator;

/** What each figure means. */
final class DefinitionsPage {
  private DefinitionsPage() {}

  static Screen all() {
    Page page = new Page("Definitions", "Definitions");
    page.say("A dash is a figure that was not measured, which is not the same as zero.");
    page.say(
        "These are the short forms. The manual has every rule, in docs/metrics.md, docs/ledger.md and docs/services.md.");
    page.section("")
        .onWeb(
            dl(each(
                    Arrays.stream(Definition.values())
                        .sorted(Comparator.comparing(Definition::title))
                        .toList(),
                    term -> div(dt(term.title()), dd(term.meaning())).withId(term.anchor())))
                .withClass("terms"));
    return new Screen(page);
  }
}
