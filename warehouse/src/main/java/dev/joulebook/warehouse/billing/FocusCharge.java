package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a line of a statement charges for accelerator time, or for electricity.
 *
 * @param period the line's day, or as much of it as the statement covers
 * @param correction the line is an adjustment, so its figures are differences
 */
record FocusCharge(Statement statement, Fields line, Period period, boolean correction, Kind kind) {
  /** Fewer than a sum of doubles gets right, so that a price of 2.5 comes out as 2.5. */
  private static final MathContext DIGITS = new MathContext(12);

  /** A smaller difference between two sums is their rounding. */
  private static final double LEAST_CHANGE = 1e-9;

  enum Kind {
    ACCELERATORS(
        "accelerator_cost", "priced_accelerator_hours", "accelerator_hours", "embodied_co2e_kg"),
    ELECTRICITY("energy_cost", "priced_kwh", "billed_kwh", "co2e_kg");

    private final String cost;
    private final String priced;
    private final String consumed;
    private final String carbon;

    Kind(String cost, String priced, String consumed, String carbon) {
      this.cost = cost;
      this.priced = priced;
      this.consumed = consumed;
      this.carbon = carbon;
    }
  }

  /** One for each of its costs that is known; of a correction, only those that change anything. */
  static List<FocusCharge> of(Statement statement, Fields line, Period period, boolean correction) {
    return Arrays.stream(Kind.values())
        .filter(kind -> line.raw(kind.cost) != null)
        .map(kind -> new FocusCharge(statement, line, period, correction, kind))
        .filter(charge -> !correction || charge.changesAnything())
        .toList();
  }

  /** FOCUS has no negative unit price, so being paid for electricity is a credit. */
  boolean isCredit() {
    return !correction && statedCost() < 0;
  }

  /** The validator wants exactly the product of the two doubles that the row shows. */
  double cost() {
    Double price = meanPrice();
    return price == null ? statedCost() : price * pricedQuantity();
  }

  /** Null for a correction: a new price changes the cost and no quantity. */
  @Nullable Double meanPrice() {
    if (correction) {
      return null;
    }
    return pricedQuantity() == 0
        ? 0
        : rounded(requireNonNull(line.number(kind.cost)) / unroundedQuantity());
  }

  double pricedQuantity() {
    return rounded(unroundedQuantity());
  }

  @Nullable Double consumedQuantity() {
    return figure(kind, kind.consumed);
  }

  /**
   * A figure of the line that belongs to one kind of charge. Where that kind has no price, the
   * line's other charge carries it, so that each figure is in the dataset once.
   */
  @Nullable Double figure(Kind owner, String column) {
    Double value = carries(owner) ? line.number(column) : null;
    return value == null ? null : rounded(value);
  }

  boolean carries(Kind owner) {
    return kind == owner || line.raw(owner.cost) == null;
  }

  /** As it took effect over the day. Null where the line does not say what the facility added. */
  @Nullable Double pue() {
    Double billedKwh = line.number("billed_kwh");
    Double facilityWh = line.number("facility_wh");
    return billedKwh == null || facilityWh == null
        ? null
        : ratio(billedKwh, billedKwh - facilityWh / 1000);
  }

  @Nullable Double coverage() {
    return ratio(line.number("metered_hours"), line.number("host_hours"));
  }

  private @Nullable Double ratio(@Nullable Double part, @Nullable Double whole) {
    return correction || !carries(Kind.ELECTRICITY) || part == null || whole == null || whole <= 0
        ? null
        : rounded(part / whole);
  }

  private double statedCost() {
    return rounded(requireNonNull(line.number(kind.cost)));
  }

  /** A closing of format 2 does not say how much of the quantity had a price. */
  private double unroundedQuantity() {
    return requireNonNullElse(
        line.number(kind.priced), requireNonNullElse(line.number(kind.consumed), 0.0));
  }

  private boolean changesAnything() {
    return Stream.concat(
            Arrays.stream(Kind.values())
                .filter(this::carries)
                .flatMap(each -> Stream.of(each.cost, each.priced, each.consumed, each.carbon)),
            carries(Kind.ELECTRICITY) ? Stream.of("energy_wh", "market_co2e_kg") : Stream.empty())
        .anyMatch(column -> Math.abs(requireNonNullElse(line.number(column), 0.0)) > LEAST_CHANGE);
  }

  private double rounded(double value) {
    return correction && Math.abs(value) <= LEAST_CHANGE
        ? 0
        : BigDecimal.valueOf(value).round(DIGITS).doubleValue();
  }
}
