package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNull;

import dev.joulebook.ingest.holders.ActivityMetric;
import dev.joulebook.ingest.holders.Claim;
import dev.joulebook.ingest.holders.GpuLabels;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.ingest.holders.HolderLabels;
import dev.joulebook.ingest.holders.Slice;
import dev.joulebook.ingest.holders.Utilization;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The holders and utilization in one scrape of a GPU exporter. */
final class ScrapedGpus {
  /** The meter of a GPU that no label names. */
  static final String UNNAMED = "gpu";

  private ScrapedGpus() {}

  static List<GpuState> in(List<Scrape.Sample> samples) {
    List<GpuLabels> all = samples.stream().map(Scrape.Sample::gpu).toList();
    // A Prometheus or a collector may stand between us and the exporter.
    boolean relayed = all.stream().anyMatch(labels -> labels.first("instance").isPresent());
    HolderLabels holders = relayed ? HolderLabels.ofPrometheus() : HolderLabels.ofExporter();
    Map<String, List<Slice>> slices = new TreeMap<>();
    Map<String, Utilization> utilizations = new HashMap<>();
    for (Scrape.Sample sample : samples) {
      Optional<ActivityMetric> activity = ActivityMetric.of(sample.metric(), sample.gpu());
      if (activity.isEmpty()
          && GpuMetric.among(GpuMetric.ALL, sample.metric(), sample.labels()).isEmpty()) {
        continue;
      }
      Slice.of(sample.gpu(), all, holders, UNNAMED)
          .ifPresent(
              slice -> {
                slices.computeIfAbsent(slice.gpu(), unused -> new ArrayList<>()).add(slice);
                Utilization own =
                    utilizations.computeIfAbsent(slice.gpu(), unused -> new Utilization());
                activity
                    .filter(metric -> metric.measures(sample.gpu()))
                    .ifPresent(metric -> own.add(metric, sample.value()));
              });
    }
    return slices.entrySet().stream()
        .map(
            gpu ->
                new GpuState(
                    gpu.getKey(),
                    Claim.on(gpu.getValue()),
                    requireNonNull(utilizations.get(gpu.getKey())).value()))
        .toList();
  }
}
