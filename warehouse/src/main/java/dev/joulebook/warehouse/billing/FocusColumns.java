package dev.joulebook.warehouse.billing;

import static dev.joulebook.warehouse.billing.FocusCharge.Kind.ACCELERATORS;
import static dev.joulebook.warehouse.billing.FocusCharge.Kind.ELECTRICITY;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns of FOCUS 1.2 that apply to a fleet, and then ours. */
final class FocusColumns {
  private record Column(String name, Function<FocusCharge, @Nullable Object> value) {}

  private static final String PROVIDER = "Joulebook";

  /** ISO 4217's code for an amount without a currency. */
  private static final String NO_CURRENCY = "XXX";

  private static final List<String> TAGS =
      List.of("team", "namespace", "service", "model", "cost_center");

  private static final List<Column> COLUMNS =
      List.of(
          new Column("BilledCost", FocusCharge::cost),
          fixed("BillingAccountId", "joulebook-fleet"),
          fixed("BillingAccountName", "Fleet"),
          new Column("BillingCurrency", FocusColumns::currency),
          new Column("BillingPeriodEnd", charge -> end(charge.statement().period())),
          new Column("BillingPeriodStart", charge -> start(charge.statement().period())),
          new Column("ChargeCategory", charge -> charge.isCredit() ? "Credit" : "Usage"),
          new Column("ChargeClass", charge -> charge.correction() ? "Correction" : null),
          new Column("ChargeDescription", FocusColumns::description),
          fixed("ChargeFrequency", "Usage-Based"),
          new Column("ChargePeriodEnd", charge -> end(charge.period())),
          new Column("ChargePeriodStart", charge -> start(charge.period())),
          new Column("ConsumedQuantity", FocusColumns::consumed),
          new Column("ConsumedUnit", charge -> consumed(charge) == null ? null : unit(charge)),
          new Column("ContractedCost", FocusCharge::cost),
          new Column("ContractedUnitPrice", FocusColumns::unitPrice),
          new Column("EffectiveCost", FocusCharge::cost),
          new Column("InvoiceId", FocusColumns::invoice),
          fixed("InvoiceIssuerName", PROVIDER),
          new Column("ListCost", FocusCharge::cost),
          new Column("ListUnitPrice", FocusColumns::unitPrice),
          new Column("PricingQuantity", FocusCharge::pricedQuantity),
          new Column("PricingUnit", FocusColumns::unit),
          fixed("ProviderName", PROVIDER),
          fixed("PublisherName", PROVIDER),
          copied("RegionId", "site"),
          copied("RegionName", "site"),
          copied("ResourceId", "host"),
          copied("ResourceName", "host"),
          new Column("ResourceType", charge -> isOfTenant(charge) ? "Service" : "Host"),
          fixed("ServiceCategory", "Compute"),
          new Column("ServiceName", FocusColumns::service),
          fixed("ServiceSubcategory", "Other (Compute)"),
          copied("SubAccountId", "team"),
          copied("SubAccountName", "team"),
          new Column("Tags", FocusColumns::tags),
          new Column("x_MeanUnitPrice", FocusCharge::meanPrice),
          figure("x_IdleAcceleratorHours", ACCELERATORS, "idle_accelerator_hours"),
          figure("x_UnheldAcceleratorHours", ACCELERATORS, "unheld_accelerator_hours"),
          new Column("x_MeteredKwh", charge -> kwh(charge, "energy_wh")),
          ofEnergy("x_EnergyBoundary", "energy_boundary"),
          new Column("x_EstimatedKwh", charge -> kwh(charge, "estimated_wh")),
          new Column("x_Pue", FocusCharge::pue),
          figure("x_BilledKwh", ELECTRICITY, "billed_kwh"),
          new Column("x_MeterCoverage", FocusCharge::coverage),
          ofEnergy("x_PartialEnergy", "partial"),
          figure("x_LocationCo2eKg", ELECTRICITY, "co2e_kg"),
          figure("x_MarketCo2eKg", ELECTRICITY, "market_co2e_kg"),
          figure("x_EmbodiedCo2eKg", ACCELERATORS, "embodied_co2e_kg"),
          copied("x_Simulated", "simulated"));

  private FocusColumns() {}

  static List<String> names() {
    return COLUMNS.stream().map(Column::name).toList();
  }

  static List<@Nullable Object> values(FocusCharge charge) {
    List<@Nullable Object> values = new ArrayList<>();
    COLUMNS.forEach(column -> values.add(column.value.apply(charge)));
    return values;
  }

  private static Column fixed(String name, String value) {
    return new Column(name, charge -> value);
  }

  private static Column copied(String name, String column) {
    return new Column(name, charge -> charge.line().raw(column));
  }

  private static Column ofEnergy(String name, String column) {
    return new Column(
        name, charge -> charge.carries(ELECTRICITY) ? charge.line().raw(column) : null);
  }

  private static Column figure(String name, FocusCharge.Kind owner, String column) {
    return new Column(name, charge -> charge.figure(owner, column));
  }

  private static @Nullable Double kwh(FocusCharge charge, String whColumn) {
    Double wh = charge.figure(ELECTRICITY, whColumn);
    return wh == null ? null : BigDecimal.valueOf(wh).movePointLeft(3).doubleValue();
  }

  private static @Nullable Double consumed(FocusCharge charge) {
    return charge.isCredit() ? null : charge.consumedQuantity();
  }

  private static @Nullable Double unitPrice(FocusCharge charge) {
    return charge.isCredit() ? null : charge.meanPrice();
  }

  private static boolean isOfTenant(FocusCharge charge) {
    return charge.statement().by() == Grouping.TENANT;
  }

  private static String unit(FocusCharge charge) {
    return charge.kind() == ACCELERATORS ? "GPU-Hours" : "Kilowatt-Hours";
  }

  private static String service(FocusCharge charge) {
    return charge.kind() == ACCELERATORS ? "Accelerator time" : "Electricity";
  }

  private static String description(FocusCharge charge) {
    return service(charge)
        + (charge.correction()
            ? ": the change since its month was closed"
            : charge.isCredit() ? " at a negative mean price" : " at the day's mean price")
        + (Boolean.TRUE.equals(charge.line().raw("simulated")) ? " (simulated)" : "");
  }

  private static String currency(FocusCharge charge) {
    return requireNonNullElse(charge.line().text("currency"), NO_CURRENCY);
  }

  /** An invoice has one currency, and only a closed month is one. */
  private static @Nullable String invoice(FocusCharge charge) {
    return charge.statement().closedAt() == null
        ? null
        : charge.statement().period().month() + "-" + currency(charge);
  }

  private static String tags(FocusCharge charge) {
    Map<String, Object> tags = new LinkedHashMap<>();
    for (String tag : TAGS) {
      Object value = charge.line().raw(tag);
      if (value != null) {
        tags.put(tag.equals("team") && isOfTenant(charge) ? "tenant" : tag, value);
      }
    }
    return Json.write(tags);
  }

  /** FOCUS has whole seconds, so a period widens to them. */
  private static String start(Period period) {
    return seconds(period.from());
  }

  private static String end(Period period) {
    return seconds(period.to().plusSeconds(1).minusNanos(1));
  }

  private static String seconds(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
