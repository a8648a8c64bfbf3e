package dev.joulebook.ingest.gauges;

import dev.joulebook.model.event.Gauge;
import java.util.Optional;

/** One gauge of one GPU, before it has a host and a time. */
public record GpuGauge(String gpu, String name, double value) {
  /**
   * NVIDIA's reasons for a power cap, a hardware slowdown, heat and a power brake. The others, such
   * as idling and clocks that were set, are no throttling.
   */
  private static final long THROTTLING_REASONS = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;

  /** Empty for a value that is no reading, such as a device's code for "not supported". */
  public static Optional<GpuGauge> of(String gpu, String name, double value) {
    double most =
        switch (name) {
          case Gauge.SM_CLOCK_MHZ -> 20_000;
          case Gauge.TEMPERATURE_C -> 200;
          default -> 1;
        };
    // A sensor that is absent reads zero.
    boolean absent = value == 0 && name.equals(Gauge.TEMPERATURE_C);
    return value >= 0 && value <= most && !absent
        ? Optional.of(new GpuGauge(gpu, name, value))
        : Optional.empty();
  }

  /** The value of {@code throttled} for NVIDIA's mask of reasons; NaN if it is none. */
  public static double throttled(double reasons) {
    if (!(reasons >= 0 && reasons <= 0xffff)) {
      return Double.NaN;
    }
    return ((long) reasons & THROTTLING_REASONS) == 0 ? 0 : 1;
  }

  public Gauge at(String host, long sampledAt) {
    return new Gauge(host, gpu, name, sampledAt, value, 0);
  }
}
