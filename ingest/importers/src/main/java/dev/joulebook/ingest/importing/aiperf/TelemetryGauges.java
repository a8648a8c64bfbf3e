package dev.joulebook.ingest.importing.aiperf;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.gauges.ViolationCounters;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The gauges in the lines of AIPerf's GPU telemetry, under each release's names. */
final class TelemetryGauges {
  private final ViolationCounters violations = new ViolationCounters();
  private final Map<String, Tree> last = new HashMap<>();

  /** {@code reading} is that of the line whose {@code telemetry_data} this is. */
  List<Gauge> of(PowerSample reading, Tree data) {
    String gpu = reading.meter();
    return Stream.of(
            GpuGauge.of(
                gpu,
                Gauge.GPU_UTILIZATION,
                first(data, "gpu_utilization", "nvidia_gpu_utilization", "amd_gfx_activity") / 100),
            GpuGauge.of(gpu, Gauge.SM_CLOCK_MHZ, first(data, "sm_clock_frequency")),
            GpuGauge.of(
                gpu,
                Gauge.TEMPERATURE_C,
                first(data, "gpu_temperature", "nvidia_temperature", "amd_temperature")),
            GpuGauge.of(gpu, Gauge.THROTTLED, throttled(reading, data)))
        .flatMap(Optional::stream)
        .map(gauge -> gauge.at(reading.host(), reading.sampledAt()))
        .toList();
  }

  private double throttled(PowerSample reading, Tree data) {
    if (data.figure("amd_throttle_status") != null) {
      return Math.signum(first(data, "amd_throttle_status"));
    }
    String series = reading.source() + " " + reading.meter();
    if (data.equals(last.put(series, data))) {
      return Double.NaN;
    }
    Map<String, Double> nanos = new HashMap<>();
    nanos.put("nvidia", first(data, "nvidia_power_violation") * 1e3);
    // The old names are nanoseconds in the files that have a clock. Of the others we know no unit.
    if (data.figure("sm_clock_frequency") != null) {
      nanos.put("power", first(data, "power_violation"));
      nanos.put("heat", first(data, "thermal_violation"));
    }
    return nanos.entrySet().stream()
        .mapToDouble(
            each -> violations.share(series + each.getKey(), reading.sampledAt(), each.getValue()))
        .filter(Double::isFinite)
        .max()
        .orElse(Double.NaN);
  }

  private static double first(Tree data, String... names) {
    return requireNonNullElse(data.firstFigure(names), Double.NaN);
  }
}
