package dev.joulebook.dashboards.prometheus;

import io.prometheus.metrics.model.registry.Collector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Counts the spans and gateways' log entries that serve was sent, by source and outcome. */
record IntakeMetrics(Supplier<Map<List<String>, Long>> counts) implements Collector {
  @Override
  public CounterSnapshot collect() {
    CounterSnapshot.Builder counter =
        CounterSnapshot.builder()
            .name("joulebook_intake_records")
            .help("Spans and gateways' log entries since serve started, by what became of them.");
    counts
        .get()
        .forEach(
            (key, count) ->
                counter.dataPoint(
                    CounterSnapshot.CounterDataPointSnapshot.builder()
                        .labels(Labels.of("source", key.get(0), "outcome", key.get(1)))
                        .value(count.doubleValue())
                        .build()));
    return counter.build();
  }
}
