package dev.joulebook.energy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.EnergyMethod;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.model.result.MeterEnergy;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One device's readings through one source, over a run's window, by both methods. */
final class Meter {
  static final int ENOUGH_READINGS = 20;
  private static final double AGREEMENT = 0.05;

  /** Names a series of readings. */
  record Id(Boundary boundary, String host, String name, @Nullable String source) {
    static final Comparator<Id> ORDER =
        Comparator.comparing(Id::boundary)
            .thenComparing(Id::host)
            .thenComparing(Id::name)
            .thenComparing(id -> requireNonNullElse(id.source(), ""));

    static Id of(PowerSample sample) {
      return new Id(sample.boundary(), sample.host(), sample.meter(), sample.source());
    }

    @Override
    public String toString() {
      return "%s meter %s on %s".formatted(boundary.label(), name, host);
    }
  }

  private final Id id;
  private final Integral counter;
  private final Integral power;
  private final Timing timing;
  private final double minCoverage;
  private final double tolerance;

  Meter(Id id, Series counter, Series watts, Timing timing, Window window, Contract contract) {
    this.timing = timing;
    this.id = id;
    this.counter = new Integral(counter, window);
    this.power = new Integral(watts, window);
    minCoverage = requireNonNull(contract.number(ContractKey.MIN_COVERAGE));
    boolean onBoard = id.boundary() == Boundary.GPU || id.boundary() == Boundary.MODULE;
    tolerance =
        requireNonNull(
            contract.number(
                onBoard ? ContractKey.GPU_METER_TOLERANCE : ContractKey.METER_TOLERANCE));
  }

  Id id() {
    return id;
  }

  /** The contract may name a meter alone or as {@code host/meter}. */
  static boolean isNamed(Id id, String name) {
    return name.equals(id.name()) || name.equals(id.host() + "/" + id.name());
  }

  boolean isMeasured() {
    return figure().qualifies(minCoverage);
  }

  /** The counter if it qualifies, else power if that does, else whichever covers more. */
  Integral figure() {
    if (counter.qualifies(minCoverage)) {
      return counter;
    }
    return power.qualifies(minCoverage) || power.coverage() >= counter.coverage() ? power : counter;
  }

  EnergyMethod method() {
    return counter.qualifies(minCoverage) ? EnergyMethod.COUNTER : EnergyMethod.POWER;
  }

  /** Only for a meter that {@link #isMeasured}. */
  Joules joules() {
    double low = qualified().mapToDouble(Integral::lowJoules).min().orElseThrow();
    double high = qualified().mapToDouble(Integral::highJoules).max().orElseThrow();
    double value = figure().joules();
    return new Joules(
        value, Math.min(value, low * (1 - tolerance)), Math.max(value, high * (1 + tolerance)));
  }

  MeterEnergy result(boolean inRun) {
    Joules wh = isMeasured() ? joules().times(1 / Ratios.JOULES_PER_WH) : null;
    return new MeterEnergy(
        id.host(),
        id.name(),
        id.boundary(),
        id.source(),
        inRun,
        wh == null ? null : method(),
        figure().readings(),
        figure().coverage(),
        wh == null ? null : wh.value(),
        wh == null ? null : wh.low(),
        wh == null ? null : wh.high(),
        whIfQualified(counter),
        whIfQualified(power));
  }

  void flag(Flags flags) {
    timing.flag(id, flags);
    if (id.name().startsWith(PowerSample.SIMULATED_GPU)) {
      flags.raise(FlagCode.SIMULATED, Declarations.SIMULATED);
    }
    Integral figure = figure();
    if (!isMeasured()) {
      flagUnmeasured(figure, flags);
      return;
    }
    if (figure.readings() < ENOUGH_READINGS) {
      flags.raise(
          FlagCode.COARSE_METER,
          "The %s has only %d readings in the window; sample faster or run for longer."
              .formatted(id, figure.readings()));
    }
    double departure = qualified().count() == 2 ? counter.departureOf(power) : 0;
    if (Math.abs(departure) > AGREEMENT) {
      flags.raise(
          FlagCode.COUNTER_POWER_DISAGREE,
          "The watts of the %s add up to %s %s than its counter. The counter is the figure and the bounds span both; check against a wall meter."
              .formatted(id, Ratios.percent(Math.abs(departure)), departure > 0 ? "more" : "less"));
    }
  }

  private void flagUnmeasured(Integral best, Flags flags) {
    int readings = Math.max(counter.readings(), power.readings());
    if (readings == 0 && best.coverage() == 0) {
      flags.raise(
          FlagCode.NO_POWER_DATA,
          "The %s has no valid reading in the window; check the meter and its clock."
              .formatted(id));
    } else if (readings < 2) {
      flags.raise(
          FlagCode.TOO_FEW_SAMPLES,
          "The %s has %s in the window and needs two; sample faster or run for longer."
              .formatted(id, Words.count(readings, "usable reading")));
    } else if (best.coverage() < minCoverage || best.coverage() == 0) {
      flags.raise(
          FlagCode.LOW_COVERAGE,
          "The %s covers %s of the window, below min_coverage (%s); import the missing readings, or lower min_coverage."
              .formatted(id, Ratios.percent(best.coverage()), Ratios.percent(minCoverage)));
    } else {
      flags.raise(
          FlagCode.NO_POWER_DATA,
          "The %s read zero throughout; check that it measures this system.".formatted(id));
    }
  }

  private Stream<Integral> qualified() {
    return Stream.of(counter, power).filter(method -> method.qualifies(minCoverage));
  }

  private @Nullable Double whIfQualified(Integral method) {
    return method.qualifies(minCoverage) ? method.joules() / Ratios.JOULES_PER_WH : null;
  }
}
