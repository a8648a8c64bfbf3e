package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.gauges.ViolationCounters;
import dev.joulebook.model.event.Gauge;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The clocks, temperatures and throttling in a GPU exporter's successive scrapes. */
final class ScrapedGauges {
  /** By the end of their names, as exporters and collectors add prefixes. */
  private enum Metric {
    SM_CLOCK("DCGM_FI_DEV_SM_CLOCK", Gauge.SM_CLOCK_MHZ),
    GPU_TEMP("DCGM_FI_DEV_GPU_TEMP", Gauge.TEMPERATURE_C),
    EVENT_REASONS("DCGM_FI_DEV_CLOCKS_EVENT_REASONS", Gauge.THROTTLED),
    THROTTLE_REASONS("DCGM_FI_DEV_CLOCK_THROTTLE_REASONS", Gauge.THROTTLED),
    POWER_VIOLATION("DCGM_FI_DEV_POWER_VIOLATION", Gauge.THROTTLED),
    THERMAL_VIOLATION("DCGM_FI_DEV_THERMAL_VIOLATION", Gauge.THROTTLED),
    AMD_CLOCK("gpu_clock", Gauge.SM_CLOCK_MHZ),
    AMD_JUNCTION("gpu_junction_temperature", Gauge.TEMPERATURE_C),
    AMD_EDGE("gpu_edge_temperature", Gauge.TEMPERATURE_C);

    private final String suffix;
    private final String gauge;

    Metric(String suffix, String gauge) {
      this.suffix = suffix;
      this.gauge = gauge;
    }

    static Optional<Metric> named(String name) {
      return name.contains(":") || name.startsWith("#")
          ? Optional.empty()
          : Arrays.stream(values()).filter(metric -> name.endsWith(metric.suffix)).findFirst();
    }
  }

  private final ViolationCounters violations = new ViolationCounters();
  private List<Scrape.Sample> last = List.of();

  static boolean wants(String metric) {
    return Metric.named(metric).isPresent();
  }

  /** Of a GPU's slices, clock domains and causes of throttling, the highest value counts. */
  List<GpuGauge> in(List<Scrape.Sample> samples, long at) {
    boolean renewed = !samples.equals(last);
    last = samples;
    Map<List<String>, GpuGauge> highest = new LinkedHashMap<>();
    for (Scrape.Sample sample : samples) {
      Metric metric = Metric.named(sample.metric()).orElse(null);
      if (metric != null && !sample.gpu().isLaterPartition()) {
        GpuGauge.of(
                sample.gpu().meter().orElse(ScrapedGpus.UNNAMED),
                metric.gauge,
                value(metric, sample, renewed, at))
            .ifPresent(
                gauge ->
                    highest.merge(
                        List.of(gauge.gpu(), gauge.name()),
                        gauge,
                        (one, other) -> one.value() >= other.value() ? one : other));
      }
    }
    return List.copyOf(highest.values());
  }

  private double value(Metric metric, Scrape.Sample sample, boolean renewed, long at) {
    return switch (metric) {
      case EVENT_REASONS, THROTTLE_REASONS -> GpuGauge.throttled(sample.value());
      case POWER_VIOLATION, THERMAL_VIOLATION ->
          renewed
              ? violations.share(metric + " " + sample.gpu().meter(), at, sample.value())
              : Double.NaN;
      case AMD_CLOCK ->
          sample.label("clock_type").orElse("").toLowerCase(Locale.ROOT).endsWith("system")
              ? sample.value()
              : Double.NaN;
      default -> sample.value();
    };
  }
}
