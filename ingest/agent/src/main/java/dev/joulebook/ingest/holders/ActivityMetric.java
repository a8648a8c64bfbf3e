package dev.joulebook.ingest.holders;

import java.util.Optional;

/** An exporter's metrics that say whether a GPU is in use; the best measure of that comes first. */
public enum ActivityMetric {
  DCGM_UTILIZATION("DCGM_FI_DEV_GPU_UTIL", 100),
  /** The only one that a MIG slice has. */
  DCGM_ENGINE("DCGM_FI_PROF_GR_ENGINE_ACTIVE", 1),
  AMD_ACTIVITY("gpu_gfx_activity", 100),
  /** Read for its labels alone: a partition may have no series of power or activity. */
  AMD_MEMORY("gpu_used_vram", Double.NaN);

  private final String metric;
  private final double whenFull;

  ActivityMetric(String metric, double whenFull) {
    this.metric = metric;
    this.whenFull = whenFull;
  }

  public String metric() {
    return metric;
  }

  /** By its name alone, under any prefix. A colon marks a recording rule. */
  public static Optional<ActivityMetric> named(String name) {
    for (ActivityMetric each : values()) {
      if (name.endsWith(each.metric) && !name.contains(":") && !name.startsWith("#")) {
        return Optional.of(each);
      }
    }
    return Optional.empty();
  }

  /** Empty for another program's metric of the same name, which lacks the exporter's labels. */
  public static Optional<ActivityMetric> of(String name, GpuLabels labels) {
    return named(name)
        .filter(
            each ->
                each.metric.startsWith("DCGM")
                    ? name.equals(each.metric) || labels.first("uuid").isPresent()
                    : labels.first("gpu_id", "gpu_uuid", "serial_number").isPresent());
  }

  /** Whether its values on this series are a utilization. */
  public boolean measures(GpuLabels series) {
    return this != AMD_MEMORY && !(this == DCGM_UTILIZATION && series.isMigSlice());
  }

  /** From 0 to 1; NaN for a value that is none, such as DCGM's code for a blank. */
  double utilization(double value) {
    return value >= 0 && value <= whenFull ? value / whenFull : Double.NaN;
  }
}
