package dev.joulebook.ingest.importing.otlp;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** How many spans a sampled one stands for, by OpenTelemetry's entry in its {@code tracestate}. */
final class SamplingWeight {
  private static final int THRESHOLD_DIGITS = 14;
  private static final long ALL = 1L << (4 * THRESHOLD_DIGITS);

  private SamplingWeight() {}

  /** {@code otherwise} is for a state that has no valid threshold. */
  static double of(String traceState, double otherwise) {
    String entry = part(traceState, ',', "ot=");
    String threshold = entry == null ? null : part(entry, ';', "th:");
    if (threshold == null
        || threshold.isEmpty()
        || threshold.length() > THRESHOLD_DIGITS
        || !threshold.chars().allMatch(HexFormat::isHexDigit)) {
      return otherwise;
    }
    // Trailing zeros are left out.
    long rejected = Long.parseLong(threshold, 16) << (4 * (THRESHOLD_DIGITS - threshold.length()));
    return (double) ALL / (double) (ALL - rejected);
  }

  private static @Nullable String part(String list, char separator, String prefix) {
    for (int start = 0, end; start < list.length(); start = end + 1) {
      end = list.indexOf(separator, start);
      end = end < 0 ? list.length() : end;
      String part = list.substring(start, end).strip();
      if (part.startsWith(prefix)) {
        return part.substring(prefix.length());
      }
    }
    return null;
  }
}
