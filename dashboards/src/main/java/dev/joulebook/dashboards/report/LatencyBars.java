package dev.joulebook.dashboards.report;

import dev.joulebook.model.Fields;
import java.util.ArrayList;
import java.util.List;

/** A run's latencies by percentile: all that can be drawn of one that has only a summary. */
final class LatencyBars {
  private static final List<String> PERCENTILES = List.of("p50", "p90", "p95", "p99", "p999");

  private LatencyBars() {}

  /** {@code point} is the run's row of {@code operating_points}. */
  static Chart[] of(Fields point) {
    return new Chart[] {
      bars("Time to first token", "ttft", point), bars("Time per output token", "tpot", point)
    };
  }

  private static Chart bars(String title, String latency, Fields point) {
    List<String> names = new ArrayList<>();
    List<Chart.Mark> marks = new ArrayList<>();
    for (String percentile : PERCENTILES) {
      Double ms = point.number(latency + "_" + percentile + "_ms");
      if (ms != null) {
        String name = percentile.replace("p999", "p99.9");
        marks.add(
            new Chart.Mark(names.size(), ms, name + "\n" + Amounts.millis(ms))
                .labelled(Amounts.millis(ms)));
        names.add(name);
      }
    }
    return new Chart(Chart.Kind.BARS, title + ", in ms", "Lower is better.")
        .axis("y", "")
        .categories(names)
        .series(title, 0, marks);
  }
}
