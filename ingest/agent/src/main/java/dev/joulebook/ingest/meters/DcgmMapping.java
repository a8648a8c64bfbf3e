package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.holders.ActivityMetric;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.ingest.table.Quantity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** NVIDIA's dcgm-exporter. */
final class DcgmMapping implements Exporter.Mapping {
  @Override
  public boolean wants(String metric) {
    return GpuMetric.DCGM.stream().anyMatch(known -> known.mayBe(metric))
        || ActivityMetric.named(metric).isPresent()
        || ScrapedGauges.wants(metric);
  }

  @Override
  public List<Reading> readings(List<Scrape.Sample> samples) {
    // Every MIG slice repeats its whole GPU, a little differently; always the same slice is kept.
    Map<String, List<Scrape.Sample>> byGpu =
        samples.stream()
            .filter(
                sample ->
                    GpuMetric.among(GpuMetric.DCGM, sample.metric(), sample.labels()).isPresent())
            .sorted(Comparator.comparing(sample -> sample.label("gpu_i_id").orElse("")))
            .collect(
                Collectors.groupingBy(
                    sample -> sample.gpu().meter().orElse(ScrapedGpus.UNNAMED),
                    TreeMap::new,
                    Collectors.toList()));
    List<Reading> readings = new ArrayList<>();
    byGpu.forEach(
        (gpu, own) ->
            readings.addAll(
                NvidiaGpu.readings(
                    gpu,
                    own.get(0).gpu().index(),
                    own.get(0).label("modelname").orElse(""),
                    GpuMetric.best(GpuMetric.DCGM, Quantity.POWER, own),
                    null,
                    GpuMetric.best(GpuMetric.DCGM, Quantity.ENERGY, own))));
    return readings;
  }

  @Override
  public List<GpuState> gpus(List<Scrape.Sample> samples) {
    return ScrapedGpus.in(samples);
  }

  @Override
  public String lookedFor() {
    return GpuMetric.DCGM.get(0).name();
  }
}
