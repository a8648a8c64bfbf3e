package dev.joulebook.ingest.meters;

import dev.joulebook.model.event.Readings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** NVIDIA's dcgm-exporter. */
final class DcgmMapping implements Exporter.Mapping {
  /** Averaged power comes first: read once a second or less often, it says more than an instant. */
  private static final List<String> WATTS =
      List.of(
          "DCGM_FI_DEV_POWER_USAGE",
          "DCGM_FI_DEV_BOARD_POWER_WATTS",
          "DCGM_FI_DEV_POWER_USAGE_INSTANT",
          "DCGM_FI_DEV_BOARD_POWER_RAW_WATTS");

  private static final String MILLIJOULES = "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION";

  @Override
  public boolean wants(String metric) {
    return WATTS.contains(metric) || metric.equals(MILLIJOULES);
  }

  @Override
  public List<Reading> readings(List<Scrape.Sample> samples) {
    // Every MIG slice repeats its whole GPU, a little differently; always the same slice is kept.
    Map<String, List<Scrape.Sample>> byGpu =
        samples.stream()
            .sorted(Comparator.comparing(sample -> sample.label("gpu_i_id").orElse("")))
            .collect(
                Collectors.groupingBy(
                    sample -> sample.label("uuid", "gpu").orElse("gpu"),
                    TreeMap::new,
                    Collectors.toList()));
    List<Reading> readings = new ArrayList<>();
    byGpu.forEach(
        (gpu, own) -> {
          Double millijoules = first(own, List.of(MILLIJOULES));
          readings.addAll(
              NvidiaGpu.readings(
                  gpu,
                  own.get(0).label("modelname").orElse(""),
                  first(own, WATTS),
                  null,
                  millijoules == null ? null : millijoules / 1e3));
        });
    return readings;
  }

  @Override
  public String lookedFor() {
    return WATTS.get(0);
  }

  private static @Nullable Double first(List<Scrape.Sample> samples, List<String> metrics) {
    return metrics.stream()
        .flatMap(metric -> samples.stream().filter(sample -> sample.metric().equals(metric)))
        .map(Scrape.Sample::value)
        .filter(Readings::isValid)
        .findFirst()
        .orElse(null);
  }
}
