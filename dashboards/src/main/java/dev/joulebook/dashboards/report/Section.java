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
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A part of a report. What has nothing to show is left out. */
public final class Section {
  private final String heading;
  private final List<Function<Medium, @Nullable DomContent>> parts = new ArrayList<>();
  private final String anchor;
  private boolean hasCharts;

  Section(String heading) {
    this.heading = heading;
    anchor = heading.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
  }

  public Section say(String words) {
    parts.add(medium -> p(Words.safe(words)));
    return this;
  }

  /** Small print about what stands above it. */
  public Section note(String words) {
    if (!parts.isEmpty()) {
      parts.add(medium -> p(Words.safe(words)).withClass("note"));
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
      parts.add(medium -> div(each(drawn, chart -> chart.render(medium))).withClass("charts"));
    }
    return this;
  }

  public Section table(ReportTable<?> grid) {
    if (!grid.isEmpty()) {
      parts.add(grid::render);
    }
    return this;
  }

  /** Short values, in columns. */
  public Section pairs(Map<String, String> values) {
    return list("pairs", values);
  }

  /** Terms, and a sentence or two on each. */
  public Section terms(Map<String, String> meanings) {
    return list("terms", meanings);
  }

  /** Controls and links, which a file leaves out. */
  public Section onWeb(DomContent content) {
    parts.add(medium -> medium == Medium.WEB ? content : null);
    return this;
  }

  boolean hasCharts() {
    return hasCharts;
  }

  Optional<DomContent> render(Medium medium) {
    List<DomContent> shown =
        parts.stream().map(part -> part.apply(medium)).filter(Objects::nonNull).toList();
    return shown.isEmpty()
        ? Optional.empty()
        : Optional.of(
            section()
                .condWith(!heading.isEmpty(), h2(Words.safe(heading)))
                .withCondId(!heading.isEmpty(), anchor)
                .with(shown));
  }

  private Section list(String style, Map<String, String> entries) {
    if (!entries.isEmpty()) {
      parts.add(
          medium ->
              dl(each(
                      entries.entrySet(),
                      entry ->
                          div(dt(Words.safe(entry.getKey())), dd(Words.safe(entry.getValue())))))
                  .withClass(style));
    }
    return this;
  }
}
