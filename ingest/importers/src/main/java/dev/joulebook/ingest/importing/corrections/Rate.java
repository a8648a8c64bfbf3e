package dev.joulebook.ingest.importing.corrections;

import dev.joulebook.ingest.importing.tariffs.TariffFigure;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Tariff;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One figure of a tariff; {@code currency} is that of a price. */
record Rate(Series series, Span span, double value, @Nullable String currency, int version) {
  record Series(String site, TariffFigure figure) {}

  record Span(long from, long to) {
    long length() {
      return to - from;
    }
  }

  static List<Rate> of(Tariff tariff) {
    List<Rate> rates = new ArrayList<>();
    for (TariffFigure figure : TariffFigure.values()) {
      Double value = figure.in(tariff);
      if (value != null) {
        rates.add(
            new Rate(
                new Series(tariff.site(), figure),
                new Span(tariff.validFrom(), tariff.validTo()),
                value,
                figure == TariffFigure.KWH_PRICE ? tariff.currency() : null,
                tariff.version()));
      }
    }
    return rates;
  }

  Tariff toTariff() {
    return series.figure().tariff(series.site(), span.from(), span.to(), value, currency, version);
  }

  Rate over(Span other, int otherVersion) {
    return new Rate(series, other, value, currency, otherVersion);
  }

  boolean agrees(Rate other) {
    return value == other.value && Objects.equals(currency, other.currency);
  }

  String describe() {
    return "%s%s from %s to %s"
        .formatted(
            BigDecimal.valueOf(value).stripTrailingZeros().toPlainString(),
            currency == null ? "" : " " + currency,
            Times.instant(span.from()),
            Times.instant(span.to()));
  }
}
