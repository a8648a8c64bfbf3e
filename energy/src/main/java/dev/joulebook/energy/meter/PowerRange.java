package dev.joulebook.energy.meter;

import dev.joulebook.energy.flags.FlagMessage;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.event.Boundary;

/**
 * The power that one meter can plausibly show. It is wide enough for a laptop and for a rack, and
 * narrow enough that a server read in milliwatts or kilowatts falls outside.
 */
public record PowerRange(double leastWatts, double mostWatts) {
  /** A GPU may leap from idle to full load in one reading, but never to this much. */
  private static final double LEAST_SPIKE_WATTS = 10_000;

  private static final double SPIKE_FACTOR = 20;

  public static PowerRange of(Boundary boundary) {
    return switch (boundary) {
      case CPU -> new PowerRange(0.1, 5_000);
      case GPU -> new PowerRange(1, 5_000);
      case MODULE -> new PowerRange(1, 10_000);
      case NODE_DC, WALL -> new PowerRange(1, 250_000);
    };
  }

  /** Power up to this is believed, whatever the readings around it say. */
  double safeWatts() {
    return Math.min(mostWatts, LEAST_SPIKE_WATTS);
  }

  /** The most that is believed amid readings of {@code usualWatts}, which is NaN if unknown. */
  public double ceiling(double usualWatts) {
    return Double.isNaN(usualWatts)
        ? mostWatts
        : Math.min(mostWatts, Math.max(LEAST_SPIKE_WATTS, SPIKE_FACTOR * usualWatts));
  }

  public boolean isTooLow(double watts) {
    return watts > 0 && watts < leastWatts;
  }

  FlagMessage phrase() {
    return Phrase.WATTS_RANGE.of(leastWatts, mostWatts);
  }
}
