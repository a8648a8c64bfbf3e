package dev.joulebook.energy.meter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.flags.FlagMessage;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.EnergyMethod;
import dev.joulebook.model.result.MeterEnergy;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One device's readings through one source, over a run's window, by both methods. */
public final class Meter {
  static final int ENOUGH_READINGS = 20;
  private static final double AGREEMENT = 0.05;

  /** Names a series of readings. */
  public record Id(Boundary boundary, String host, String name, @Nullable String source) {
    static final Comparator<Id> ORDER =
        Comparator.comparing(Id::boundary)
            .thenComparing(Id::host)
            .thenComparing(Id::name)
            .thenComparing(id -> requireNonNullElse(id.source(), ""));

    static Id of(PowerSample sample) {
      return new Id(sample.boundary(), sample.host(), sample.meter(), sample.source());
    }

    FlagMessage phrase() {
      return Phrase.METER.of(boundary.label(), name, host);
    }
  }

  /** One way to the meter's energy: by its counter, or by its watts. */
  private record Estimate(Channel channel, Integral integral, Plausibility plausibility) {
    static Estimate of(Id id, Channel channel, Window window, WindowKind kind) {
      Integral integral = new Integral(channel.series(), window, kind);
      return new Estimate(channel, integral, Plausibility.of(id, channel, integral));
    }

    boolean isPlausible() {
      return plausibility.problem() == null;
    }

    double lowJoules() {
      return Math.max(0, integral.lowJoules() - channel.renewal().doubtJoules());
    }

    double highJoules() {
      return integral.highJoules() + channel.renewal().doubtJoules();
    }
  }

  private final Id id;
  private final Window window;
  private final Estimate counter;
  private final Estimate power;
  private final Estimate chosen;
  private final MeterTiming timing;
  private final double minCoverage;
  private final double tolerance;

  Meter(Id id, List<PowerSample> inOrder, Window window, WindowKind kind, Contract contract) {
    this.id = id;
    this.window = window;
    timing = MeterTiming.of(inOrder, window);
    PowerRange range = PowerRange.of(id.boundary());
    Channel joules = Channel.of(Series.of(true, inOrder), range, timing.refreshS(), window, kind);
    Channel watts = Channel.of(Series.of(false, inOrder), range, timing.refreshS(), window, kind);
    counter = Estimate.of(id, joules, window, kind);
    power = Estimate.of(id, watts, window, kind);
    minCoverage = requireNonNull(contract.number(ContractKey.MIN_COVERAGE));
    boolean onBoard = id.boundary() == Boundary.GPU || id.boundary() == Boundary.MODULE;
    tolerance =
        requireNonNull(
            contract.number(
                onBoard ? ContractKey.GPU_METER_TOLERANCE : ContractKey.METER_TOLERANCE));
    chosen = choose();
  }

  public Id id() {
    return id;
  }

  /** The contract may name a meter alone or as {@code host/meter}. */
  public static boolean isNamed(Id id, String name) {
    return name.equals(id.name()) || name.equals(id.host() + "/" + id.name());
  }

  boolean isMeasured() {
    return qualifies(chosen);
  }

  boolean isPlausible() {
    return chosen.isPlausible();
  }

  public Integral figure() {
    return chosen.integral();
  }

  /** The spans in which it was read at its usual pace, by either method. They may overlap. */
  public Stream<Window> observedSpans() {
    return both()
        .flatMap(each -> Integral.steadySpans(each.channel().series().times(), window).stream());
  }

  /** Whether {@link #figure} is that of its counter. */
  public boolean isCounted() {
    return chosen.equals(counter);
  }

  /** Whether its counter, or else its watts, are wrong throughout the window. */
  public boolean isWrong(boolean ofCounter) {
    return (ofCounter ? counter : power).plausibility().wrongThroughout();
  }

  EnergyMethod method() {
    return isMeasured() && chosen.channel().series().counter()
        ? EnergyMethod.COUNTER
        : EnergyMethod.POWER;
  }

  /** The last instant at which a reading could change it; empty if it has no valid one so far. */
  OptionalLong until() {
    return both().flatMapToLong(each -> each.channel().until().stream()).max();
  }

  void addTo(Fingerprint digest) {
    digest.add(id.boundary()).add(id.host()).add(id.name()).add(id.source());
    both().forEach(each -> each.channel().addTo(digest));
  }

  /** Only for a meter that {@link #isMeasured}. */
  Joules joules() {
    List<Estimate> spanned =
        both()
            .filter(this::qualifies)
            .filter(each -> each.equals(chosen) || !each.plausibility().wrongThroughout())
            .toList();
    double low = spanned.stream().mapToDouble(Estimate::lowJoules).min().orElseThrow();
    double high = spanned.stream().mapToDouble(Estimate::highJoules).max().orElseThrow();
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
      flags.raise(FlagReason.RUN_SIMULATED);
    }
    flagImplausible(flags);
    flagSlowRenewal(flags);
    Integral figure = figure();
    if (!isMeasured()) {
      flagUnmeasured(figure, flags);
      return;
    }
    if (figure.readings() < ENOUGH_READINGS) {
      flags.raise(
          chosen.channel().renewal().isSlowFor(window)
              ? FlagReason.FEW_NEW_VALUES
              : FlagReason.FEW_READINGS,
          id.phrase(),
          figure.readings());
    }
    double departure =
        both().allMatch(each -> qualifies(each) && each.isPlausible())
            ? counter.integral().departureOf(power.integral())
            : 0;
    if (Math.abs(departure) > AGREEMENT) {
      flags.raise(
          FlagReason.WATTS_OFF_COUNTER,
          id.phrase(),
          Math.abs(departure),
          departure > 0 ? Phrase.MORE : Phrase.LESS);
    }
  }

  public void flagImplausible(Flags flags) {
    FlagReason reason = FlagReason.NOT_BELIEVED;
    if (isPlausible() && figure().coverage() > 0) {
      reason =
          chosen.equals(counter) ? FlagReason.COUNTER_USED_INSTEAD : FlagReason.WATTS_USED_INSTEAD;
    }
    for (Estimate each : List.of(counter, power)) {
      if (!each.isPlausible()) {
        flags.raise(reason, requireNonNull(each.plausibility().problem()));
      }
    }
  }

  private void flagSlowRenewal(Flags flags) {
    UpdateInterval renewal =
        (isMeasured() || power.integral().readings() > 0 ? chosen : counter).channel().renewal();
    if (renewal.isSlowFor(window)) {
      flags.raise(
          id.boundary() == Boundary.GPU ? FlagReason.SLOW_GPU_METER : FlagReason.SLOW_METER,
          id.phrase(),
          renewal.periodS(),
          window.seconds(),
          ENOUGH_READINGS * renewal.periodS());
    }
  }

  private void flagUnmeasured(Integral best, Flags flags) {
    int readings = Math.max(counter.integral().readings(), power.integral().readings());
    if (best.coverage() == 0 && !both().allMatch(Estimate::isPlausible)) {
      // IMPLAUSIBLE_POWER has the reason.
      return;
    }
    if (counter.channel().neverMoves()
        && power.integral().readings() == 0
        && counter.channel().renewal().periodS() == 0) {
      flags.raise(FlagReason.COUNTER_NEVER_MOVES, id.phrase());
    }
    if (readings == 0 && best.coverage() == 0) {
      flags.raise(FlagReason.NO_VALID_READING, id.phrase());
    } else if (readings < 2) {
      flags.raise(FlagReason.UNDER_TWO_READINGS, id.phrase(), readings);
    } else if (best.coverage() < minCoverage || best.coverage() == 0) {
      flags.raise(FlagReason.METER_HAS_GAPS, id.phrase(), best.coverage(), minCoverage);
    } else {
      flags.raise(FlagReason.ZERO_THROUGHOUT, id.phrase());
    }
  }

  /**
   * Among the methods that are not wrong throughout, if one has energy: a plausible one that
   * qualifies, else any that does, else whichever covers more. The counter wins among equals.
   */
  private Estimate choose() {
    List<Estimate> sound =
        both()
            .filter(each -> !each.plausibility().wrongThroughout())
            .filter(each -> each.integral().meanWattsWhileOn() > 0)
            .toList();
    if (sound.size() == 1 && both().anyMatch(each -> each.plausibility().wrongThroughout())) {
      return sound.get(0);
    }
    return Stream.concat(both().filter(Estimate::isPlausible), both())
        .filter(this::qualifies)
        .findFirst()
        .orElse(power.integral().coverage() >= counter.integral().coverage() ? power : counter);
  }

  private Stream<Estimate> both() {
    return Stream.of(counter, power);
  }

  private boolean qualifies(Estimate estimate) {
    return estimate.integral().qualifies(minCoverage);
  }

  private @Nullable Double whIfQualified(Estimate estimate) {
    return qualifies(estimate) ? estimate.integral().joules() / Ratios.JOULES_PER_WH : null;
  }
}
