package dev.joulebook.model.result;

import org.jspecify.annotations.Nullable;

/** One latency distribution. A run known only by totals may have some statistics and not others. */
public record Latency(
    @Nullable Double meanMs,
    @Nullable Double p50Ms,
    @Nullable Double p90Ms,
    @Nullable Double p95Ms,
    @Nullable Double p99Ms,
    @Nullable Double p999Ms) {
  public static final Latency UNKNOWN = new Latency(null, null, null, null, null, null);
}
