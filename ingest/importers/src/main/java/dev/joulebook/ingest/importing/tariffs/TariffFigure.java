package dev.joulebook.ingest.importing.tariffs;

import dev.joulebook.model.Words;
import dev.joulebook.model.event.Tariff;
import org.jspecify.annotations.Nullable;

/** The figures of a tariff, each of which is a series of its own. */
public enum TariffFigure {
  KWH_PRICE,
  GRID_G_CO2E_PER_KWH,
  MARKET_G_CO2E_PER_KWH;

  public String field() {
    return Words.label(this);
  }

  public @Nullable Double in(Tariff tariff) {
    return switch (this) {
      case KWH_PRICE -> tariff.kwhPrice();
      case GRID_G_CO2E_PER_KWH -> tariff.gridGCo2ePerKwh();
      case MARKET_G_CO2E_PER_KWH -> tariff.marketGCo2ePerKwh();
    };
  }

  /** A tariff of this figure alone. */
  public Tariff tariff(
      String site, long from, long to, double value, @Nullable String currency, int version) {
    return switch (this) {
      case KWH_PRICE -> new Tariff(site, from, to, value, currency, null, null, version);
      case GRID_G_CO2E_PER_KWH -> new Tariff(site, from, to, null, null, value, null, version);
      case MARKET_G_CO2E_PER_KWH -> new Tariff(site, from, to, null, null, null, value, version);
    };
  }
}
