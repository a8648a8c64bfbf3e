package dev.joulebook.model.event;

import org.jspecify.annotations.Nullable;

/** Which sensor values are real. */
public final class Readings {
  /** What DCGM and NVML return for "no value": each of these, plus a small code. */
  private static final double[] SENTINELS = {0x7ffffff0, 0xfffffff0L, 140737488355328.0};

  private static final int SENTINEL_CODES = 16;
  // The 64-bit sentinels lie above this even when read as microjoules; no real meter gets there.
  private static final double BEYOND_ANY_METER = 0x7ffffffffffff000L / 1e6;

  private Readings() {}

  /** Whether watts or joules are finite, not negative, and no device's sentinel. */
  public static boolean isValid(double value) {
    if (!(value >= 0 && value < BEYOND_ANY_METER)) {
      return false;
    }
    for (double sentinel : SENTINELS) {
      // Devices count in thousandths, and the sentinel is often converted along with the rest.
      if (isCode(value - sentinel) || isCode(value * 1e3 - sentinel)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isCode(double offset) {
    return offset > -0.5 && offset < SENTINEL_CODES;
  }

  /** The value if it is valid, else null. */
  public static @Nullable Double valid(@Nullable Double value) {
    return value != null && isValid(value) ? value : null;
  }
}
