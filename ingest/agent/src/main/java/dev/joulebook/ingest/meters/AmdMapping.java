package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.holders.ActivityMetric;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.model.event.Boundary;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** AMD's device-metrics-exporter, whose names may have any prefix. */
final class AmdMapping implements Exporter.Mapping {
  @Override
  public boolean wants(String metric) {
    return GpuMetric.AMD.stream().anyMatch(known -> known.mayBe(metric))
        || ActivityMetric.named(metric).isPresent()
        || ScrapedGauges.wants(metric);
  }

  @Override
  public List<Reading> readings(List<Scrape.Sample> samples) {
    return samples.stream()
        .filter(
            sample -> GpuMetric.among(GpuMetric.AMD, sample.metric(), sample.labels()).isPresent())
        .filter(sample -> !sample.gpu().isLaterPartition())
        .collect(
            Collectors.groupingBy(
                sample -> sample.gpu().meter().orElse(ScrapedGpus.UNNAMED),
                TreeMap::new,
                Collectors.toList()))
        .entrySet()
        .stream()
        .map(
            gpu ->
                Reading.of(
                        gpu.getKey(),
                        Boundary.GPU,
                        GpuMetric.best(GpuMetric.AMD, Quantity.POWER, gpu.getValue()),
                        GpuMetric.best(GpuMetric.AMD, Quantity.ENERGY, gpu.getValue()))
                    .ofGpu(gpu.getValue().get(0).gpu().index()))
        .toList();
  }

  @Override
  public List<GpuState> gpus(List<Scrape.Sample> samples) {
    return ScrapedGpus.in(samples);
  }

  @Override
  public String lookedFor() {
    return GpuMetric.AMD.get(0).name() + " with the label gpu_id";
  }
}
