package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.table.UnixNanos;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a machine is and costs.
 *
 * @param host a name, or a {@link Glob}; the most specific one that matches is used, whole
 * @param validTo exclusive; null until the next one with the same {@code host} begins
 * @param otherWatts what the machine draws outside its widest meter, where that is not the wall
 */
public record Host(
    String host,
    @UnixNanos long validFrom,
    @UnixNanos @Nullable Long validTo,
    @Nullable String site,
    @Nullable String accelerator,
    @AtLeast(1) @Nullable Integer accelerators,
    @Nullable String currency,
    @Nullable Double acceleratorHourPrice,
    @Nullable Double kwhPrice,
    @Nullable Double pue,
    @Nullable Double gridGCo2ePerKwh,
    @Nullable Double otherWatts,
    @Nullable Double embodiedKgCo2e,
    @Nullable Double lifetimeYears,
    int version)
    implements FlatEvent, Serializable {
  /** More than a rack holds. */
  public static final int MOST_ACCELERATORS = 4096;

  public Host {
    LedgerFields.requireOrder(validFrom, validTo);
    currency = LedgerFields.currency(currency, acceleratorHourPrice != null || kwhPrice != null);
    LedgerFields.requireWithin(
        "accelerators", accelerators == null ? null : (double) accelerators, 1, MOST_ACCELERATORS);
    LedgerFields.requireWithin("accelerator_hour_price", acceleratorHourPrice, 0, 1e12);
    LedgerFields.requireWithin("kwh_price", kwhPrice, 0, 1e12);
    LedgerFields.requireWithin("pue", pue, 1, 10);
    LedgerFields.requireWithin(
        "grid_g_co2e_per_kwh", gridGCo2ePerKwh, 0, Tariff.MOST_G_CO2E_PER_KWH);
    LedgerFields.requireWithin("other_watts", otherWatts, 0, 250_000);
    LedgerFields.requireWithin("embodied_kg_co2e", embodiedKgCo2e, 0, 1e7);
    LedgerFields.requireWithin("lifetime_years", lifetimeYears, 0.1, 100);
    if (embodiedKgCo2e != null && lifetimeYears == null) {
      throw new BadInputException(
          "embodied_kg_co2e is spread over the machine's life; give lifetime_years too");
    }
  }
}
