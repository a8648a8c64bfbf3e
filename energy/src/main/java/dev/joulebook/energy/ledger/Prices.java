package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Tariff;
import dev.joulebook.model.result.LedgerLine.Rates;
import dev.joulebook.model.result.LedgerLine.Source;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rates of some GPUs at one time. Each is their assignment's, else the site's tariff, else the
 * host's.
 */
record Prices(
    @Nullable Host host,
    Rate acceleratorHour,
    Rate kwh,
    Rate grid,
    Rate market,
    Rate pue,
    @Nullable String defaultCurrency) {
  /** A figure and where it comes from, or {@link #NONE}. */
  record Rate(@Nullable Double value, @Nullable String currency, @Nullable Source source) {
    static final Rate NONE = new Rate(null, null, null);

    Rate or(Rate other) {
      return value != null ? this : other.value != null ? other : NONE;
    }

    /** NaN if there is no rate. */
    double times(double quantity) {
      return value == null ? Double.NaN : value * quantity;
    }
  }

  /** Where tariffs overlap, the shorter is the more exact. */
  private static final Comparator<Tariff> SHORTEST =
      Comparator.comparingLong((Tariff tariff) -> tariff.validTo() - tariff.validFrom())
          .thenComparingLong(tariff -> -tariff.validFrom());

  /** {@code tariffs} are those in force, of any site. */
  static Prices of(@Nullable Assignment assignment, List<Tariff> tariffs, @Nullable Host host) {
    List<Tariff> own =
        host == null
            ? List.of()
            : tariffs.stream()
                .filter(tariff -> tariff.site().equals(host.site()))
                .sorted(SHORTEST)
                .toList();
    return new Prices(
        host,
        of(assignment, Assignment::acceleratorHourPrice).or(of(host, Host::acceleratorHourPrice)),
        of(assignment, Assignment::kwhPrice)
            .or(of(own, Tariff::kwhPrice))
            .or(of(host, Host::kwhPrice)),
        of(assignment, Assignment::gridGCo2ePerKwh)
            .or(of(own, Tariff::gridGCo2ePerKwh))
            .or(of(host, Host::gridGCo2ePerKwh)),
        of(own, Tariff::marketGCo2ePerKwh),
        of(assignment, Assignment::pue).or(of(host, Host::pue)),
        assignment != null && assignment.currency() != null
            ? assignment.currency()
            : host == null ? null : host.currency());
  }

  private static Rate of(
      @Nullable Assignment assignment, Function<Assignment, @Nullable Double> figure) {
    return assignment == null
        ? Rate.NONE
        : new Rate(figure.apply(assignment), assignment.currency(), Source.ASSIGNMENT);
  }

  private static Rate of(@Nullable Host host, Function<Host, @Nullable Double> figure) {
    return host == null ? Rate.NONE : new Rate(figure.apply(host), host.currency(), Source.HOST);
  }

  private static Rate of(List<Tariff> tariffs, Function<Tariff, @Nullable Double> figure) {
    Rate rate = Rate.NONE;
    for (Tariff tariff : tariffs) {
      rate = rate.or(new Rate(figure.apply(tariff), tariff.currency(), Source.TARIFF));
    }
    return rate;
  }

  /** Nothing is converted, so such costs need a line each. */
  boolean haveTwoCurrencies() {
    return acceleratorHour.value != null
        && kwh.value != null
        && !Objects.equals(acceleratorHour.currency, kwh.currency);
  }

  @Nullable Double otherWatts() {
    return host == null ? null : host.otherWatts();
  }

  /** For the whole host; NaN if it is not given. */
  double embodiedKgPerHour() {
    return host == null || host.embodiedKgCo2e() == null
        ? Double.NaN
        : host.embodiedKgCo2e() / (requireNonNull(host.lifetimeYears()) * 365 * 24);
  }

  /** The PUE stands for what lies outside the wall, so it needs the wall or an estimate of it. */
  boolean reachWall(Boundary billed) {
    return billed == Boundary.WALL || otherWatts() != null;
  }

  /** For a line that has the hardware, the electricity, or both. */
  Rates rates(@Nullable Boundary billed, boolean hardware, boolean electricity) {
    Rate paid = (hardware ? acceleratorHour : Rate.NONE).or(kwh);
    boolean used = electricity && billed != null;
    return new Rates(
        host == null ? null : host.site(),
        paid.value != null ? paid.currency : defaultCurrency,
        hardware ? acceleratorHour.value : null,
        billed == null ? null : billed.label(),
        used && reachWall(requireNonNull(billed)) ? pue.value : null,
        used ? kwh.value : null,
        used ? kwh.source : null,
        used ? grid.value : null,
        used ? grid.source : null,
        used ? market.value : null);
  }
}
