package dev.joulebook.ingest.table;

import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.Money;
import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.ingest.text.TimeCells;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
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
  private static final Pattern NO_READING = Pattern.compile("(?i)unavailable|unknown|n/a \\(.*");
  private static final Pattern DASH = Pattern.compile("[-\u2013\u2014]");
  private static final Pattern WITH_UNIT = Pattern.compile("(.*\\d) ?(\\p{L}+)");
  private static final Pattern SUCCESS =
      Pattern.compile("true|yes|y|1|success|successful|succeeded|completed|2\\d\\d");
  private static final Pattern FAILURE =
      Pattern.compile("false|no|n|fail|failed|failure|errored|[345]\\d\\d");
  private static final Pattern ZONED =
      Pattern.compile(".*:\\d\\d.*(Z|UTC|GMT|[+-]\\d\\d(:?\\d\\d)?)");
  private static final Pattern CLOCK_ALONE = Pattern.compile("\\d\\d?:.*");

  private final Header header;
  private final List<String> series;
  private final Numerals numerals;
  private final Map<String, String> units = new HashMap<>();
  private final Map<Header.Source, Placeholders> placeholders = new LinkedHashMap<>();

  /** The cells of a column that hold n/a or the like: the first of them, and how many. */
  private record Placeholders(String text, long line, long count) {}

  /** {@code givenUnit} is for columns of power or energy that name none. */
  Cells(Header header, List<String> series, Numerals numerals, @Nullable String givenUnit) {
    this.header = header;
    this.series = series;
    this.numerals = numerals;
    header
        .sources()
        .forEach(
            (name, source) ->
                Optional.ofNullable(unit(source, givenUnit))
                    .ifPresent(unit -> units.put(name, unit)));
  }

  private static @Nullable String unit(Header.Source source, @Nullable String given) {
    Quantity quantity = source.field().quantity();
    if (source.unit() != null || !isMetered(quantity)) {
      return source.unit();
    }
    // The fields' own names, watts and joules_total, say their unit.
    boolean ownName = source.rank() == 0;
    if (given != null
        && quantity.hasUnit(given.toLowerCase(Locale.ROOT))
        && (source.mapped() || !ownName)) {
      return given;
    }
    return quantity == Quantity.ENERGY && ownName ? "J" : null;
  }

  private static boolean isMetered(Quantity quantity) {
    return quantity == Quantity.POWER || quantity == Quantity.ENERGY;
  }

  /** A sentence for each column in which something that was written has been read as empty. */
  List<String> notes() {
    return placeholders.entrySet().stream()
        .map(
            column ->
                "%s has no value in %s, such as %s in line %d; read as empty"
                    .formatted(
                        Words.quote(header.cells().get(column.getKey().index())),
                        Words.count(column.getValue().count(), "row"),
                        Words.quote(column.getValue().text()),
                        column.getValue().line()))
        .toList();
  }

  /** A meter's missing readings are left out here, since they show in its coverage. */
  private void seePlaceholder(String cell, long line, Header.Source source) {
    Quantity quantity = source.field().quantity();
    if (cell.isEmpty() || quantity == Quantity.TEXT || isMetered(quantity) || !isBlank(cell)) {
      return;
    }
    // Without its price, a cost would be too low and look complete.
    if (quantity == Quantity.MONEY && !DASH.matcher(cell).matches()) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          "%s is %s; write a price, or leave the cell empty if there is none"
              .formatted(source.field().name(), Words.quote(cell)));
    }
    placeholders.merge(
        source,
        new Placeholders(cell, line, 1),
        (first, next) -> new Placeholders(first.text(), first.line(), first.count() + 1));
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
      seePlaceholder(cell(row, source), line, source);
      if (!source.field().quantity().isTime()) {
        values.put(name, read(cell(row, source), source, signs));
      } else if (!isPartOfTime(source)) {
        String field = name.equals(Layout.DATE) ? "sampled_at" : name;
        TimeCells.Stamp stamp = stamp(row, line, source);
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

  void eachStamp(List<String> row, long line, Consumer<TimeCells.Stamp> visitor) {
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

  private TimeCells.@Nullable Stamp stamp(List<String> row, long line, Header.Source source) {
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
    String track = "";
    for (String name : series) {
      track = track.concat(cell(row, header.sources().get(name))).concat("\n");
    }
    return new TimeCells.Stamp(line, source.index(), track, text);
  }

  private @Nullable String read(String cell, Header.Source source, List<String> signs) {
    Layout.Field field = source.field();
    if (field.quantity() == Quantity.TEXT) {
      return field.name().equals("error") && NO_VALUE.matcher(cell).matches() ? null : cell;
    }
    if (isBlank(cell) || (isMetered(field.quantity()) && isNoReading(cell))) {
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

  private static boolean isNoReading(String cell) {
    return Character.isLetter(cell.charAt(0)) && NO_READING.matcher(cell).matches();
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
    if (word.matches("refusal|content[_ -]filter(ed)?")) {
      return "refused";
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
          Code.AMBIGUOUS,
          "the energy column names no unit; give it with --unit, such as --unit kWh");
    }
    return unit == null ? number : value.get().multiply(field.quantity().factor(unit)).toString();
  }
}
