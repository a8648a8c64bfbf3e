package dev.joulebook.dashboards.report;

import static j2html.TagCreator.dd;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.model.Words;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A part of a report. What has nothing to show is left out. */
final class Section {
  private final String heading;
  private final List<DomContent> parts = new ArrayList<>();
  private boolean hasCharts;

  Section(String heading) {
    this.heading = heading;
  }

  Section say(String text) {
    parts.add(p(Words.safe(text)));
    return this;
  }

  /** Small print about what stands above it. */
  Section note(String text) {
    if (!parts.isEmpty()) {
      parts.add(p(Words.safe(text)).withClass("note"));
    }
    return this;
  }

  /** Without the one on simulation, of which the page warns at its top. */
  void notesOf(Answer answer) {
    answer.notes().stream()
        .filter(note -> !note.matches("(Simulated|Some candidates rest on simulated) runs.*"))
        .forEach(this::note);
  }

  /** Two to a row; of an odd number, the first has a row to itself. */
  Section charts(Chart... charts) {
    List<Chart> drawn = Arrays.stream(charts).filter(chart -> !chart.isEmpty()).toList();
    if (!drawn.isEmpty()) {
      hasCharts = true;
      parts.add(div(each(drawn, Chart::render)).withClass("charts"));
    }
    return this;
  }

  Section table(ReportTable<?> grid) {
    grid.render().ifPresent(parts::add);
    return this;
  }

  /** Short values, in columns. */
  Section pairs(Map<String, String> values) {
    return list("pairs", values);
  }

  /** Terms, and a sentence or two on each. */
  Section terms(Map<String, String> meanings) {
    return list("terms", meanings);
  }

  boolean hasCharts() {
    return hasCharts;
  }

  Optional<DomContent> render() {
    return parts.isEmpty()
        ? Optional.empty()
        : Optional.of(section(h2(Words.safe(heading))).with(parts));
  }

  private Section list(String style, Map<String, String> entries) {
    if (!entries.isEmpty()) {
      parts.add(
          dl(each(
                  entries.entrySet(),
                  entry -> div(dt(Words.safe(entry.getKey())), dd(Words.safe(entry.getValue())))))
              .withClass(style));
    }
    return this;
  }
}
