package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.table.UnixNanos;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A site's price of electricity, or its carbon, over a span. Each figure is a series of its own.
 *
 * @param validTo exclusive
 * @param gridGCo2ePerKwh location-based
 * @param marketGCo2ePerKwh after the site's contracts for power
 */
public record Tariff(
    String site,
    @UnixNanos long validFrom,
    @UnixNanos long validTo,
    @Nullable Double kwhPrice,
    @Nullable String currency,
    @Nullable Double gridGCo2ePerKwh,
    @Nullable Double marketGCo2ePerKwh,
    int version)
    implements FlatEvent, Serializable {
  /** Several times that of lignite, and far below an intensity given per MWh by mistake. */
  static final double MOST_G_CO2E_PER_KWH = 10_000;

  public Tariff {
    if (validTo <= validFrom) {
      throw new BadInputException("valid_to is not after valid_from; correct one of them");
    }
    if (kwhPrice == null && gridGCo2ePerKwh == null && marketGCo2ePerKwh == null) {
      throw new BadInputException(
          BadInputException.Code.MISSING_FIELD,
          "the tariff has no figure; give kwh_price, grid_g_co2e_per_kwh or market_g_co2e_per_kwh");
    }
    currency = LedgerFields.currency(currency, kwhPrice != null);
    LedgerFields.requireWithin("kwh_price", kwhPrice, -1e12, 1e12);
    LedgerFields.requireWithin("grid_g_co2e_per_kwh", gridGCo2ePerKwh, 0, MOST_G_CO2E_PER_KWH);
    LedgerFields.requireWithin("market_g_co2e_per_kwh", marketGCo2ePerKwh, 0, MOST_G_CO2E_PER_KWH);
  }
}
