package dev.joulebook.ingest.table;

import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Numbers;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Respells one cell as the wire format has it. */
final class Cells {
  private static final Pattern NO_VALUE =
      Pattern.compile("(?i)|-|\u2013|\u2014|n/?a|#n/a|nan|null|none|\\\\N");
  private static final Pattern WITH_UNIT = Pattern.compile("(.*\\d) ?(\\p{L}+)");
  private static final Pattern SUCCESS =
      Pattern.compile("true|yes|y|1|success|successful|succeeded|completed|2\\d\\d");
  private static final Pattern FAILURE =
      Pattern.compile("false|no|n|fail|failed|failure|errored|[345]\\d\\d");

  private final Numerals numerals;

  Cells(Numerals numerals) {
    this.numerals = numerals;
  }

  /** {@code unit} is the column's; a unit in the cell outranks it. */
  @Nullable String read(String cell, Header.Source source, @Nullable String unit) {
    Layout.Field field = source.field();
    Quantity quantity = field.quantity();
    if (quantity == Quantity.TEXT) {
      boolean nothing = field.name().equals("error") && NO_VALUE.matcher(cell).matches();
      return nothing ? null : cell;
    }
    if (NO_VALUE.matcher(cell).matches() || cell.startsWith("[")) {
      return null;
    }
    String word = cell.toLowerCase(Locale.ROOT);
    return switch (quantity) {
      case COUNT -> numerals.plain(cell, source.index(), true);
      case NUMBER, MONEY -> numerals.plain(cell, source.index(), false);
      case TIME, DAY ->
          cell.indexOf(':') < 0 ? numerals.plain(cell, source.index(), true) : zoned(cell, unit);
      case STATUS -> status(word);
      case TRUTH -> truth(word);
      default -> measure(cell, source, unit);
    };
  }

  private static String zoned(String cell, @Nullable String unit) {
    boolean zoned = cell.matches(".*:\\d\\d.*(Z|UTC|GMT|[+-]\\d\\d(:?\\d\\d)?)");
    return !zoned && "utc".equalsIgnoreCase(unit) ? cell + "Z" : cell;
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
      case "y", "t", "pass", "passed" -> "true";
      case "n", "f", "fail", "failed" -> "false";
      default -> word;
    };
  }

  private String measure(String cell, Header.Source source, @Nullable String columnUnit) {
    Layout.Field field = source.field();
    Matcher withUnit = WITH_UNIT.matcher(cell);
    boolean own =
        withUnit.matches() && field.quantity().hasUnit(withUnit.group(2).toLowerCase(Locale.ROOT));
    String number = numerals.plain(own ? withUnit.group(1) : cell, source.index(), false);
    String unit = own ? withUnit.group(2) : columnUnit;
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
