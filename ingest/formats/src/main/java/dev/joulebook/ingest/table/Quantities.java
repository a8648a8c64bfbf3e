package dev.joulebook.ingest.table;

import dev.joulebook.ingest.text.Money;
import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.ValueKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Contract values as people type them: {@code 2 s}, {@code 99%}, {@code 2,40 €}. */
public final class Quantities {
  private static final Pattern WITH_UNIT = Pattern.compile("(.*\\d) ?(\\p{L}+|%)");

  private Quantities() {}

  /** How a table's column for this key is read. */
  public static Quantity of(ContractKey key) {
    String label = key.label();
    return switch (key.kind()) {
      case TEXT, LIST, MAP, CURRENCY -> Quantity.TEXT;
      case COUNT, INTEGER -> Quantity.COUNT;
      case TRUTH -> Quantity.TRUTH;
      case TIME -> key == ContractKey.RAN_AT ? Quantity.DAY : Quantity.TIME;
      default ->
          label.matches(".*(price|cost).*")
              ? Quantity.MONEY
              : label.endsWith("_ms")
                  ? Quantity.MILLIS
                  : label.matches("(timeout|warmup|skip_first)_s")
                      ? Quantity.SECONDS
                      : Quantity.NUMBER;
    };
  }

  /** The values with those of contract keys respelt as the wire format has them. */
  public static Map<String, @Nullable Object> plain(Map<String, @Nullable Object> typed) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>(typed);
    List<String> signs = new ArrayList<>();
    String currencyKey = ContractKey.CURRENCY.label();
    for (Map.Entry<String, @Nullable Object> entry : values.entrySet()) {
      ContractKey key = key(entry.getKey());
      if (key == ContractKey.CURRENCY) {
        currencyKey = entry.getKey();
      } else if (key != null && entry.getValue() instanceof String text && text.length() <= 100) {
        try {
          entry.setValue(plain(key, text, signs));
        } catch (BadInputException bad) {
          throw new BadInputException(
              Code.BAD_CONTRACT,
              bad.reason().startsWith(key.label())
                  ? bad.reason()
                  : key.label() + ": " + bad.reason());
        }
      }
    }
    String stated = values.get(currencyKey) instanceof String text && !text.isBlank() ? text : null;
    if (stated != null || !signs.isEmpty()) {
      values.put(currencyKey, Money.currency(stated, signs));
    }
    return values;
  }

  private static Object plain(ContractKey key, String typed, List<String> signs) {
    Quantity quantity = of(key);
    String text = typed.replace('\u00A0', ' ').replace('\u202F', ' ').strip();
    if (quantity == Quantity.DAY && !text.isEmpty() && text.indexOf(':') < 0) {
      return Times.parseDayOrTime(text, null);
    }
    if (quantity == Quantity.TEXT || quantity == Quantity.TRUTH || quantity.isTime()) {
      return typed;
    }
    if (quantity == Quantity.MONEY) {
      Money price = Money.read(text, key.label(), null);
      Optional.ofNullable(price.sign()).ifPresent(signs::add);
      return Numerals.alone(price.amount(), false);
    }
    Matcher withUnit = WITH_UNIT.matcher(text);
    if (!withUnit.matches()) {
      return Numerals.alone(text, quantity == Quantity.COUNT);
    }
    String unit = withUnit.group(2);
    Quantity measured = key.label().endsWith("_watts") ? Quantity.POWER : quantity;
    Optional<BigDecimal> number = Numbers.decimal(Numerals.alone(withUnit.group(1), false));
    if (unit.equals("%") && key.kind() == ValueKind.FRACTION) {
      return number.map(percent -> percent.movePointLeft(2).toString()).orElse(typed);
    }
    return number
        .filter(any -> measured.hasUnit(unit.toLowerCase(Locale.ROOT)))
        .map(value -> value.multiply(measured.factor(unit)).toString())
        .orElse(typed);
  }

  private static @Nullable ContractKey key(String name) {
    String label = name.strip().toLowerCase(Locale.ROOT).replaceAll("[ -]", "_");
    return Arrays.stream(ContractKey.values())
        .filter(key -> key.label().equals(label))
        .findFirst()
        .orElse(null);
  }
}
