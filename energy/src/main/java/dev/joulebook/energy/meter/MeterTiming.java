package dev.joulebook.energy.meter;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.PowerSample;
import java.util.List;

/** The worst that a collector reported about the timing of a meter's readings in a window. */
record MeterTiming(long clockSkewMs, double refreshS) {
  static MeterTiming of(List<PowerSample> samples, Window window) {
    long skew = 0;
    double refresh = 0;
    for (PowerSample sample : samples) {
      if (window.contains(sample.sampledAt())) {
        long own = requireNonNullElse(sample.clockSkewMs(), 0L);
        skew = Math.abs(own) > Math.abs(skew) ? own : skew;
        double reported = requireNonNullElse(sample.refreshS(), 0.0);
        refresh = reported > refresh ? reported : refresh;
      }
    }
    return new MeterTiming(skew, Math.min(refresh, Times.seconds(PowerSample.REACH_NANOS)));
  }

  void flag(Meter.Id meter, Flags flags) {
    if (clockSkewMs != 0) {
      flags.raise(
          FlagReason.CLOCK_OFF,
          meter.host(),
          Math.abs(clockSkewMs) / 1e3,
          clockSkewMs > 0 ? Phrase.AHEAD : Phrase.BEHIND);
    }
  }
}
