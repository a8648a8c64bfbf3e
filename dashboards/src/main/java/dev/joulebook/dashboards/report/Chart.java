package dev.joulebook.dashboards.report;

import static j2html.TagCreator.div;
import static j2html.TagCreator.figcaption;
import static j2html.TagCreator.figure;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.noscript;
import static j2html.TagCreator.p;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a chart shows. {@code report.js} decides how. */
final class Chart {
  enum Kind {
    /** Points joined by lines. */
    CURVES,
    /** Steps along the time of a run; such charts share a cursor. */
    TIMELINE,
    /** Points along the calendar, whose x is in Unix milliseconds. */
    DATES,
    /** A lying bar for each category, stacked. */
    BARS,
    /** An upright bar for each category, stacked. */
    COLUMNS
  }

  /** A point or a bar. Without its value it is a gap. */
  static final class Mark {
    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    /**
     * For a bar, {@code x} is its category's index. The first line of {@code tip} is its heading.
     */
    Mark(@Nullable Number x, @Nullable Number y, String tip) {
      fields.put("x", x);
      fields.put("y", y);
      fields.put("tip", tip.lines().map(Words::safe).collect(joining("\n")));
    }

    /** An error bar along {@code "x"} or {@code "y"}. */
    Mark between(String axis, @Nullable Double low, @Nullable Double high) {
      if (low != null && high != null) {
        fields.put(axis + "Low", low);
        fields.put(axis + "High", high);
      }
      return this;
    }

    Mark labelled(String label) {
      fields.put("label", Words.safe(label));
      return this;
    }

    Mark hollow(boolean hollow) {
      fields.put("hollow", hollow);
      return this;
    }

    private boolean isKnown() {
      return fields.get("x") != null && fields.get("y") != null;
    }
  }

  private final Kind kind;
  private final String title;
  private final String caption;
  private final List<Object> series = new ArrayList<>();
  private final List<Object> frontiers = new ArrayList<>();
  private final List<Object> limits = new ArrayList<>();
  private final Map<String, Object> fields = new LinkedHashMap<>();

  Chart(Kind kind, String title, String caption) {
    this.kind = kind;
    this.title = Words.safe(title);
    this.caption = Words.safe(caption);
    fields.putAll(
        Map.of(
            "kind",
            kind,
            "series",
            series,
            "limits",
            limits,
            "categories",
            List.of(),
            "frontiers",
            frontiers));
  }

  Chart axis(String axis, String name) {
    return axis(axis, Map.of("name", name));
  }

  Chart axisUpTo(String axis, String name, double most) {
    return axis(axis, Map.of("name", name, "max", most));
  }

  /** Logarithmic where the values lie so far apart that the small ones would vanish. */
  Chart axisFor(String axis, String name, Collection<Double> values) {
    DoubleSummaryStatistics range = values.stream().mapToDouble(value -> value).summaryStatistics();
    boolean log = range.getMin() > 0 && range.getMax() > 15 * range.getMin();
    return axis(axis, Map.of("name", name + (log ? " (log scale)" : ""), "log", log));
  }

  Chart categories(List<String> names) {
    fields.put("categories", names.stream().map(Words::safe).toList());
    return this;
  }

  /** {@code slot} picks colour and shape, so that one thing looks the same in every chart. */
  Chart series(String name, int slot, List<Mark> marks) {
    return series(name, slot, marks, true);
  }

  Chart series(String name, int slot, List<Mark> marks, boolean joined) {
    if (marks.stream().anyMatch(Mark::isKnown)) {
      List<?> points =
          marks.stream()
              .filter(mark -> kind == Kind.TIMELINE || kind == Kind.DATES || mark.isKnown())
              .map(mark -> mark.fields)
              .toList();
      series.add(
          new TreeMap<>(
              Map.of("name", Words.safe(name), "slot", slot, "points", points, "joined", joined)));
    }
    return this;
  }

  /** Shades the values up to a limit. */
  Chart ceiling(String axis, double value, String label) {
    limits.add(
        new TreeMap<>(Map.of("along", axis, "value", value, "label", label, "above", false)));
    return this;
  }

  /** Shades the values from a limit on. */
  Chart floor(String axis, double value, String label) {
    limits.add(new TreeMap<>(Map.of("along", axis, "value", value, "label", label, "above", true)));
    return this;
  }

  /** Upright lines at these values of x. */
  Chart moments(List<Long> places) {
    fields.put("moments", places);
    return this;
  }

  /** Pairs of x and y. */
  Chart frontier(List<List<Double>> points) {
    if (points.size() > 1) {
      frontiers.add(points);
    }
    return this;
  }

  Chart hollowMeans(String meaning) {
    fields.put("hollow", meaning);
    return this;
  }

  boolean isEmpty() {
    return series.isEmpty();
  }

  DomContent render(Medium medium) {
    return figure(
            figcaption(h3(medium.defined(title)), p(caption)),
            div().withClass("legend"),
            div(noscript("The chart needs JavaScript; the tables do not."))
                .withClass("plot")
                .attr("role", "img")
                .attr("aria-label", title))
        .withClass(Words.label(kind))
        .withData("chart", Json.write(new TreeMap<>(fields)));
  }

  private Chart axis(String axis, Map<String, Object> settings) {
    fields.put(axis, new TreeMap<>(settings));
    return this;
  }
}
