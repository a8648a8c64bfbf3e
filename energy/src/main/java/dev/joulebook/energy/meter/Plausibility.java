package dev.joulebook.energy.meter;

import dev.joulebook.energy.flags.FlagMessage;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.Times;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What speaks against a meter's counter or its watts.
 *
 * @param problem its cause and remedy; null if nothing does
 * @param wrongThroughout whether even the time that it covers is in doubt
 */
record Plausibility(@Nullable FlagMessage problem, boolean wrongThroughout) {
  static Plausibility of(Meter.Id id, Channel channel, Integral integral) {
    PowerRange range = PowerRange.of(id.boundary());
    boolean counter = channel.series().counter();
    if (channel.fallsOften()) {
      return new Plausibility(Phrase.FALLS_OFTEN.of(subject(id, counter)), true);
    }
    double mean = integral.meanWattsWhileOn();
    if (range.isTooLow(mean)) {
      Phrase tooLow = counter ? Phrase.COUNTER_TOO_LOW : Phrase.WATTS_TOO_LOW;
      return new Plausibility(tooLow.of(subject(id, counter), mean, range.phrase()), true);
    }
    List<Anomaly> spikes = channel.series().anomalies(Anomaly.Kind.SPIKE);
    if (!spikes.isEmpty()) {
      return new Plausibility(
          tooHigh(subject(id, counter), counter, spikes, integral, range), false);
    }
    List<Anomaly> stalls = channel.series().anomalies(Anomaly.Kind.STALL);
    if (!stalls.isEmpty()) {
      double seconds =
          stalls.stream().mapToDouble(stall -> Times.seconds(stall.end() - stall.start())).sum();
      return new Plausibility(
          Phrase.STOOD_STILL.of(
              subject(id, counter), seconds, Times.instant(stalls.get(0).start())),
          false);
    }
    return new Plausibility(null, false);
  }

  private static FlagMessage subject(Meter.Id id, boolean counter) {
    return (counter ? Phrase.COUNTER_OF : Phrase.READING_OF).of(id.phrase());
  }

  private static FlagMessage tooHigh(
      FlagMessage subject,
      boolean counter,
      List<Anomaly> spikes,
      Integral integral,
      PowerRange range) {
    double watts = SpikeFilter.median(spikes.stream().mapToDouble(Anomaly::watts).toArray());
    if (watts > range.mostWatts() && integral.coverage() < 0.5) {
      return (counter ? Phrase.COUNTER_TOO_HIGH : Phrase.WATTS_TOO_HIGH)
          .of(subject, watts, range.phrase());
    }
    return Phrase.LEAPS.of(subject, watts, spikes.size(), Times.instant(spikes.get(0).end()));
  }
}
