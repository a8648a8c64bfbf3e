package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.exact;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Gauge;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Load, latency, power and gauges on one time axis, which is {@code seconds} long. */
record RunCharts(double seconds, String axis) {
  private record Look(String title, String unit, double scale) {}

  private static final Map<String, Look> GAUGES =
      Map.of(
          Gauge.REQUESTS_WAITING, new Look("Requests waiting in the server", "requests", 1),
          Gauge.REQUESTS_RUNNING, new Look("Requests running in the server", "requests", 1),
          Gauge.KV_CACHE_USAGE, new Look("KV cache in use", "%", 100),
          Gauge.PREEMPTIONS, new Look("Preemptions", "a second", 1),
          Gauge.PREFIX_CACHE_HIT_RATE, new Look("Prefix cache hits", "%", 100),
          Gauge.SPECULATIVE_ACCEPTANCE, new Look("Speculative tokens accepted", "%", 100),
          Gauge.GPU_UTILIZATION, new Look("GPU utilization", "%", 100),
          Gauge.SM_CLOCK_MHZ, new Look("GPU clock", "MHz", 1),
          Gauge.TEMPERATURE_C, new Look("GPU temperature", "°C", 1),
          Gauge.THROTTLED, new Look("GPUs throttled", "% of the time", 100));
  private static final int MOST_GAUGES = 12;
  private static final String OF_SLICE = "Of the requests that ended in each slice.";

  static RunCharts ofWindow(double seconds) {
    return new RunCharts(seconds, "seconds into the measured window");
  }

  /** From the rows of {@code timeline} and {@code gauge_timeline}. */
  void addTo(Section section, Fields contract, List<Fields> slices, List<Fields> gauges) {
    Chart load =
        chart(
            "Load and failures",
            "Requests in flight, and those that failed in each slice.",
            "requests");
    add(load, slices, "in_flight", "In flight", "requests", 0);
    add(load, slices, "failures", "Failed", "requests", 1);
    Chart throughput = throughput();
    add(throughput, slices, "output_tokens_per_s", "Throughput", "tokens/s", 0);
    List<Chart> charts = new ArrayList<>(List.of(load, throughput));
    charts.add(latency("Time to first token", "ttft", contract, slices));
    charts.add(latency("Whole request", "e2e", contract, slices));
    Chart power = chart("Power", "Boundaries nest: the outer ones include the inner.", "watts");
    int slot = 0;
    for (String name : Boundary.widestFirst()) {
      if (has(slices, name + "_watts")) {
        add(power, slices, name + "_watts", sentence(boundary(name)), "W", slot++);
      }
    }
    charts.add(power);
    gauges.stream()
        .collect(groupingBy(row -> row.required("name", row::text), TreeMap::new, toList()))
        .entrySet()
        .stream()
        .sorted(Comparator.comparing(gauge -> !GAUGES.containsKey(gauge.getKey())))
        .limit(MOST_GAUGES)
        .forEach(gauge -> charts.add(gauge(gauge.getKey(), gauge.getValue())));
    section.charts(charts.toArray(Chart[]::new));
  }

  /** Several runs' slices, by the name of each. Power is at the widest boundary that all have. */
  void overlay(Section section, Map<String, List<Fields>> runs) {
    Optional<String> shared =
        Boundary.widestFirst().stream()
            .filter(name -> runs.values().stream().allMatch(slices -> has(slices, name + "_watts")))
            .findFirst();
    Chart load = chart("Load", "Requests in flight.", "requests");
    Chart throughput = throughput();
    Chart waiting = chart("Time to first token, p95", OF_SLICE, "ms");
    Chart power = chart("Power " + boundary(shared.orElse(null)), "", "watts");
    int slot = 0;
    for (Map.Entry<String, List<Fields>> run : runs.entrySet()) {
      add(load, run.getValue(), "in_flight", run.getKey(), "requests", slot);
      add(throughput, run.getValue(), "output_tokens_per_s", run.getKey(), "tokens/s", slot);
      add(waiting, run.getValue(), "ttft_p95_ms", run.getKey(), "ms", slot);
      if (shared.isPresent()) {
        add(power, run.getValue(), shared.get() + "_watts", run.getKey(), "W", slot);
      }
      slot++;
    }
    section.charts(load, throughput, waiting, power);
  }

  private Chart throughput() {
    return chart("Throughput", "Output tokens of answered requests.", "tokens a second");
  }

  private Chart latency(String title, String kind, Fields contract, List<Fields> slices) {
    Chart chart = chart(title, OF_SLICE, "ms");
    add(chart, slices, kind + "_p50_ms", "Median", "ms", 0);
    add(chart, slices, kind + "_p95_ms", "p95", "ms", 1);
    Double limit = contract.number("slo_" + kind + "_ms");
    return limit == null ? chart : chart.ceiling("y", limit, "SLO: " + exact(limit) + " ms");
  }

  private Chart gauge(String name, List<Fields> slices) {
    Look look = GAUGES.getOrDefault(name, new Look(name, "", 1));
    return chart(look.title(), "", look.unit())
        .series(
            look.title(),
            2,
            steps(
                slices,
                slice -> Amounts.times(slice.number("value"), look.scale()),
                look.title(),
                look.unit()));
  }

  private Chart chart(String title, String caption, String unit) {
    return new Chart(Kind.TIMELINE, title, caption).axisUpTo("x", axis, seconds).axis("y", unit);
  }

  private static boolean has(List<Fields> slices, String column) {
    return slices.stream().anyMatch(slice -> slice.raw(column) != null);
  }

  private static void add(
      Chart chart, List<Fields> slices, String column, String name, String unit, int slot) {
    chart.series(name, slot, steps(slices, slice -> slice.number(column), name, unit));
  }

  /** A step ends with its slice, so that time without a value stays a gap. */
  private static List<Mark> steps(
      List<Fields> slices, Function<Fields, @Nullable Double> figure, String name, String unit) {
    List<Mark> marks = new ArrayList<>();
    for (int i = 0; i < slices.size(); i++) {
      Fields slice = slices.get(i);
      double from = slice.required("offset_s", slice::number);
      double until = from + slice.required("bucket_s", slice::number);
      Double value = figure.apply(slice);
      if (value == null) {
        continue;
      }
      String tip = "%s from %s s: %s %s".formatted(name, exact(from), exact(value), unit);
      marks.add(new Mark(from, value, tip));
      Fields next = i + 1 < slices.size() ? slices.get(i + 1) : null;
      if (next == null
          || figure.apply(next) == null
          || next.required("offset_s", next::number) > until + 1e-6) {
        marks.add(new Mark(until, value, tip));
        marks.add(new Mark(until, null, ""));
      }
    }
    return marks;
  }
}
