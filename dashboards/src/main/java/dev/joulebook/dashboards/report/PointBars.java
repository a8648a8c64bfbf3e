package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.millis;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.plain;

import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;

/** Operating points side by side, as bars: for those that no axis of load would tell apart. */
final class PointBars {
  /**
   * A point, under a name that no other has. {@code slot} is its colour, and {@code place} leads
   * its figure.
   */
  record Entry(String name, int slot, Fields point, String place) {
    Entry(String name, int slot, Fields point) {
      this(name, slot, point, "");
    }
  }

  private PointBars() {}

  static Chart throughput(List<Entry> entries) {
    return bars(
        "Output tokens a second",
        "Higher is better.",
        entries,
        "output_tokens_per_s",
        "_min",
        "_max",
        (point, value) -> plain(value));
  }

  static Chart waiting(List<Entry> entries) {
    Tail tail = Tail.ofPoints(entries.stream().map(Entry::point).toList(), "ttft");
    return bars(
        "Time to first token, " + tail.percentile() + ", in ms",
        "Lower is better.",
        entries,
        tail.figure(),
        "_min",
        "_max",
        (point, value) -> millis(value));
  }

  /** The entries must share a currency. */
  static Chart cost(List<Entry> entries) {
    return bars(
        "Cost per million useful tokens",
        "Lower is better.",
        entries,
        "cost_per_million_useful_tokens",
        "_min",
        "_max",
        (point, value) -> money(value, point.text("currency")));
  }

  /** The entries must share a boundary. */
  static Chart energyPerSuccess(List<Entry> entries) {
    String at =
        entries.stream()
            .map(entry -> entry.point().text("boundary"))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    return bars(
        "Energy per successful task " + boundary(at),
        "Lower is better. Error bars are the meters' bounds.",
        entries,
        "wh_per_successful_task",
        "_low",
        "_high",
        (point, value) -> energy(value));
  }

  private static Chart bars(
      String title,
      String caption,
      List<Entry> entries,
      String figure,
      String low,
      String high,
      BiFunction<Fields, Double, String> words) {
    Chart chart = new Chart(Kind.BARS, title, caption).axis("y", "").hollowMeans("Misses the SLO");
    List<String> names = new ArrayList<>();
    for (Entry entry : entries) {
      Fields point = entry.point();
      Double value = point.number(figure + "_mean");
      if (value != null) {
        String label = words.apply(point, value);
        Mark mark =
            new Mark(names.size(), value, entry.name() + "\n" + entry.place() + label)
                .between("y", point.number(figure + low), point.number(figure + high))
                .hollow(Objects.equals(point.truth("meets_slo"), false))
                .labelled(label);
        chart.series(entry.name(), entry.slot(), List.of(mark));
        names.add(entry.name());
      }
    }
    return chart.categories(names);
  }
}
