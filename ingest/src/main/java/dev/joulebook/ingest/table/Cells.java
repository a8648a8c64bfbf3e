package dev.joulebook.ingest.table;

import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.Money;
import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.ingest.text.Stamps;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Numbers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Respells one row's cells as the wire format has them. */
final class Cells {
  private static final Pattern NO_VALUE =
      Pattern.compile("(?i)|-|\u2013|\u2014|n/?a|#n/a|nan|null|none|\\\\N");
  private static final Pattern WITH_UNIT = Pattern.compile("(.*\\d) ?(\\p{L}+)");
  private static final Pattern SUCCESS =
      Pattern.compile("true|yes|y|1|success|successful|succeeded|completed|2\\d\\d");
  private static final Pattern FAILURE =
      Pattern.compile("false|no|n|fail|failed|failure|errored|[345]\\d\\d");
  private static final Pattern ZONED =
      Pattern.compile(".*:\\d\\d.*(Z|UTC|GMT|[+-]\\d\\d(:?\\d\\d)?)");
  private static final Pattern CLOCK_ALONE = Pattern.compile("\\d\\d?:.*");

  private final Header header;
  private final Layout layout;
  private final Numerals numerals;
  private final Map<String, String> units = new HashMap<>();

  Cells(Header header, Layout layout, Numerals numerals) {
    this.header = header;
    this.layout = layout;
    this.numerals = numerals;
    header
        .sources()
        .forEach(
            (name, source) -> {
              boolean inJoules = source.field().quantity() == Quantity.ENERGY && source.rank() == 0;
              Optional.ofNullable(source.unit() == null && inJoules ? "J" : source.unit())
                  .ifPresent(unit -> units.put(name, unit));
            });
  }

  /** Loggers often put a row of units under the header. */
  boolean takeUnits(List<String> row) {
    boolean any = false;
    for (Header.Source source : header.sources().values()) {
      Quantity quantity = source.field().quantity();
      String cell = cell(row, source);
      if (!quantity.isTime()
          && !cell.isEmpty()
          && !Character.isDigit(cell.charAt(0))
          && quantity != Quantity.TEXT) {
        String unit = cell.replaceAll("[()\\[\\]]", "");
        if (quantity.hasUnit(unit.toLowerCase(Locale.ROOT))) {
          units.put(source.field().name(), unit);
          any = true;
        }
      }
    }
    return any;
  }

  Map<String, @Nullable Object> values(List<String> row, long line, Dates dates) {
    Map<String, @Nullable Object> values = new HashMap<>();
    List<String> signs = new ArrayList<>();
    for (Header.Source source : header.sources().values()) {
      String name = source.field().name();
      if (!source.field().quantity().isTime()) {
        values.put(name, read(cell(row, source), source, signs));
      } else if (!isPartOfTime(source)) {
        String field = name.equals(Layout.DATE) ? "sampled_at" : name;
        Stamps.Stamp stamp = stamp(row, line, source);
        try {
          values.put(
              field,
              stamp == null ? null : dates.read(stamp, source.field().quantity() == Quantity.DAY));
        } catch (BadInputException bad) {
          throw new BadInputException(bad.code(), field + " " + bad.reason());
        }
      }
    }
    if (!signs.isEmpty() || values.containsKey("currency")) {
      values.put("currency", Money.currency((String) values.get("currency"), signs));
    }
    return values;
  }

  void eachStamp(List<String> row, long line, Consumer<Stamps.Stamp> visitor) {
    for (Header.Source source : header.sources().values()) {
      if (source.field().quantity().isTime() && !isPartOfTime(source)) {
        Optional.ofNullable(stamp(row, line, source)).ifPresent(visitor);
      }
    }
  }

  static String cell(List<String> row, Header.@Nullable Source source) {
    return source != null && source.index() < row.size() ? row.get(source.index()) : "";
  }

  private boolean isPartOfTime(Header.Source source) {
    return source.field().name().equals(Layout.DATE) && header.sources().containsKey("sampled_at");
  }

  private Stamps.@Nullable Stamp stamp(List<String> row, long line, Header.Source source) {
    String text = cell(row, source);
    if (isBlank(text)) {
      return null;
    }
    Header.Source date = header.sources().get(Layout.DATE);
    if (date != null && CLOCK_ALONE.matcher(text).matches()) {
      text = cell(row, date) + " " + text;
    }
    if (text.indexOf(':') < 0) {
      text = numerals.plain(text, source.index(), true);
    } else if ("utc".equalsIgnoreCase(units.get(source.field().name()))
        && !ZONED.matcher(text).matches()) {
      text += "Z";
    }
    String series = "";
    for (String name : layout.series()) {
      series = series.concat(cell(row, header.sources().get(name))).concat("\n");
    }
    return new Stamps.Stamp(line, source.index(), series, text);
  }

  private @Nullable String read(String cell, Header.Source source, List<String> signs) {
    Layout.Field field = source.field();
    if (field.quantity() == Quantity.TEXT) {
      return field.name().equals("error") && NO_VALUE.matcher(cell).matches() ? null : cell;
    }
    if (isBlank(cell)) {
      return null;
    }
    return switch (field.quantity()) {
      case COUNT, NUMBER ->
          numerals.plain(cell, source.index(), field.quantity() == Quantity.COUNT);
      case MONEY -> {
        Money price = Money.read(cell, field.name(), source.unit());
        Optional.ofNullable(price.sign()).ifPresent(signs::add);
        yield numerals.plain(price.amount(), source.index(), false);
      }
      case STATUS -> status(cell.toLowerCase(Locale.ROOT));
      case TRUTH -> truth(cell.toLowerCase(Locale.ROOT));
      default -> measure(cell, source);
    };
  }

  /** nvidia-smi puts its reasons for having no value in brackets. */
  private static boolean isBlank(String cell) {
    return cell.isEmpty()
        || (!Character.isDigit(cell.charAt(0))
            && (cell.startsWith("[") || NO_VALUE.matcher(cell).matches()));
  }

  private static String status(String word) {
    if (SUCCESS.matcher(word).matches()) {
      return "ok";
    }
    // 0 is false, or an exit code that means success.
    if (word.equals("0")) {
      throw new BadInputException(
          Code.AMBIGUOUS, "a status of 0 may mean success or failure; write ok and error instead");
    }
    return FAILURE.matcher(word).matches() ? "error" : word.replace("canceled", "cancelled");
  }

  private static String truth(String word) {
    return switch (word) {
      case "y", "t", "pass", "passed", "1.0" -> "true";
      case "n", "f", "fail", "failed", "0.0" -> "false";
      default -> word;
    };
  }

  /** A unit in the cell outranks the column's. */
  private String measure(String cell, Header.Source source) {
    Layout.Field field = source.field();
    Matcher withUnit = WITH_UNIT.matcher(cell);
    boolean own =
        Character.isLetter(cell.charAt(cell.length() - 1))
            && withUnit.matches()
            && field.quantity().hasUnit(withUnit.group(2).toLowerCase(Locale.ROOT));
    String number = numerals.plain(own ? withUnit.group(1) : cell, source.index(), false);
    String unit = own ? withUnit.group(2) : units.get(field.name());
    if ("W".equals(unit)) {
      return number;
    }
    Optional<BigDecimal> value = Numbers.decimal(number);
    if (value.isEmpty()) {
      return cell;
    }
    if (unit == null && field.quantity() == Quantity.ENERGY) {
      throw new BadInputException(
          Code.AMBIGUOUS, "the energy column names no unit; head it energy (kWh), or joules_total");
    }
    return unit == null ? number : value.get().multiply(field.quantity().factor(unit)).toString();
  }
}
