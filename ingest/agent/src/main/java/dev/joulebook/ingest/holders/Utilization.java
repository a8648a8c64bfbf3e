package dev.joulebook.ingest.holders;

import org.jspecify.annotations.Nullable;

/**
 * One GPU's utilization in one scrape: of the best metric that has a value, the busiest slice. That
 * is nearest to a whole GPU's figure, the share of time in which anything ran.
 */
public final class Utilization {
  private @Nullable ActivityMetric best;
  private double highest;

  public void add(ActivityMetric metric, double raw) {
    double value = metric.utilization(raw);
    if (Double.isNaN(value)) {
      return;
    }
    if (best == null || metric.compareTo(best) < 0) {
      best = metric;
      highest = value;
    } else if (metric == best) {
      highest = Math.max(highest, value);
    }
  }

  /** From 0 to 1. */
  public @Nullable Double value() {
    return best == null ? null : highest;
  }
}
