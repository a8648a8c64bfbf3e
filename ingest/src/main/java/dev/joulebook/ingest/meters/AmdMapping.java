package dev.joulebook.ingest.meters;

import dev.joulebook.model.event.Boundary;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** AMD's device-metrics-exporter, whose names may have any prefix. */
final class AmdMapping implements Exporter.Mapping {
  private static final List<String> WATTS =
      List.of("gpu_power_usage", "gpu_package_power", "gpu_average_package_power");
  private static final String MICROJOULES = "gpu_energy_consumed";

  @Override
  public boolean wants(String metric) {
    return metric.endsWith(MICROJOULES) || WATTS.stream().anyMatch(metric::endsWith);
  }

  @Override
  public List<Reading> readings(List<Scrape.Sample> samples) {
    return samples.stream()
        // Only a GPU's first partition carries its power; the others say zero.
        .filter(
            sample ->
                !sample.label("gpu_partition_id", "partition_id").orElse("0").matches("[1-9]\\d*"))
        .collect(
            Collectors.groupingBy(
                sample -> sample.label("gpu_uuid", "gpu_id", "serial_number").orElse("gpu"),
                TreeMap::new,
                Collectors.toList()))
        .entrySet()
        .stream()
        .map(
            gpu -> {
              Double microjoules = first(gpu.getValue(), List.of(MICROJOULES));
              return Reading.of(
                  gpu.getKey(),
                  Boundary.GPU,
                  first(gpu.getValue(), WATTS),
                  microjoules == null ? null : microjoules / 1e6);
            })
        .toList();
  }

  @Override
  public String lookedFor() {
    return WATTS.get(0);
  }

  /**
   * A metric that the card lacks is exported as zero. Counts of microjoules are checked as joules.
   */
  private static @Nullable Double first(List<Scrape.Sample> samples, List<String> metrics) {
    return metrics.stream()
        .flatMap(metric -> samples.stream().filter(sample -> sample.metric().endsWith(metric)))
        .map(Scrape.Sample::value)
        .filter(value -> value > 0)
        .findFirst()
        .orElse(null);
  }
}
