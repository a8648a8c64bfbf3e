package dev.joulebook.ingest.importing.tariffs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.table.Column;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.text.Money;
import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's column of one figure, whose cells it converts to the figure's own unit. */
final class FigureColumn {
  /** Per kWh; a price has its currency. */
  record Value(double perKwh, @Nullable String currency) {}

  private static final Pattern AROUND_A_NUMBER =
      Pattern.compile("([-\u2212]?)([^-\\d.,()#]*)([-\u2212]?[\\d.,]*\\d) ?([^\\d()]*)");

  private final TariffFigure figure;
  private final Column column;
  private RateUnit unit;
  private @Nullable String example;

  FigureColumn(TariffFigure figure, Column column, ImportOptions options) {
    this.figure = figure;
    this.column = column;
    unit = RateUnit.of(column.unit(), figure).orElse(RateUnit.of(column.header(), figure));
    RateUnit given = RateUnit.of(options.unit(), figure);
    // The option may be meant for another column, of carbon or of a meter.
    if (given.scale() != null
        || !given.currencies().isEmpty()
        || (unit.kwh() == null && !namesAnAmount(options.unit()))) {
      unit =
          unit.and(
              given,
              () ->
                  "%s and --unit %s give different units; leave out --unit, or override the header as in %s"
                      .formatted(
                          column,
                          options.unit(),
                          ColumnMap.option(
                              figure.field() + " (" + options.unit() + ")", column.header())));
    }
  }

  private static boolean namesAnAmount(@Nullable String unit) {
    return Stream.of(TariffFigure.values())
        .anyMatch(each -> RateUnit.of(unit, each).scale() != null);
  }

  TariffFigure figure() {
    return figure;
  }

  /** Takes the unit that a row under the header gives, if it gives one. */
  boolean takeUnit(Fields row) {
    String cell = row.text(figure.field());
    RateUnit below = RateUnit.of(cell, figure);
    if (below.kwh() == null) {
      return false;
    }
    unit =
        unit.and(
            below,
            () ->
                "%s has the unit %s below it, and another in its header or --unit; keep one"
                    .formatted(column, Words.quote(String.valueOf(cell))));
    return true;
  }

  /** Null for an empty cell. */
  @Nullable Value read(Fields row) {
    String cell = row.text(figure.field());
    if (cell == null || cell.equalsIgnoreCase("n/e")) {
      return null;
    }
    RateUnit own = unit;
    BigDecimal amount = Numbers.decimal(cell).orElse(null);
    if (amount == null) {
      Matcher parts = AROUND_A_NUMBER.matcher(cell);
      RateUnit around =
          cell.length() <= 100 && parts.matches()
              ? RateUnit.of(parts.group(2) + " " + parts.group(4), figure)
              : RateUnit.NONE;
      if (around.equals(RateUnit.NONE)) {
        throw row.wrong(figure.field(), "a number");
      }
      own =
          unit.and(
              around,
              () ->
                  "%s is in another unit than its column; write them all in one"
                      .formatted(Words.quote(cell)));
      amount =
          Numbers.decimal(Numerals.alone(parts.group(1) + parts.group(3), false))
              .orElseThrow(() -> row.wrong(figure.field(), "a number"));
    }
    if (!isPrice()) {
      requireWholeUnit(own);
    }
    Value value = new Value(own.perKwh(amount) + 0.0, isPrice() ? currency(own, row) : null);
    if (example == null && amount.signum() != 0) {
      example =
          "%s is %s, so that %s is %s %s/kWh"
              .formatted(
                  column,
                  figure.field(),
                  cell,
                  Numbers.rounded(value.perKwh()),
                  requireNonNullElse(value.currency(), "g"));
    }
    return value;
  }

  /** How the column was read, by its first number. */
  Optional<String> example() {
    return Optional.ofNullable(example);
  }

  private boolean isPrice() {
    return figure == TariffFigure.KWH_PRICE;
  }

  private String currency(RateUnit own, Fields row) {
    if (own.kwh() == null) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          "the price in %s has no unit; give it as in --unit EUR/MWh or --unit USD/kWh"
              .formatted(column));
    }
    String currency = Money.currency(row.text("currency"), own.currencies());
    if (currency == null && own.implied() == null) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          "the price in %s has no currency; give it as in --unit EUR, or in a currency column"
              .formatted(column));
    }
    return currency == null ? requireNonNull(own.implied()) : currency;
  }

  /** Without any unit, an intensity is in that of its field. With half of one, it is unclear. */
  private void requireWholeUnit(RateUnit own) {
    if ((own.kwh() == null) != (own.scale() == null)) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          "the unit of %s is not a mass per energy; give it as in --unit g/kWh or --unit lb/MWh"
              .formatted(column));
    }
  }
}
