package dev.joulebook.model.contract;

import dev.joulebook.model.Fields;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a contract key may hold. */
public enum ValueKind {
  TEXT,
  LIST,
  COUNT,
  INTEGER,
  NUMBER,
  POSITIVE,
  AMOUNT,
  FRACTION,
  FACTOR,
  TRUTH,
  TIME,
  CURRENCY,
  MAP;

  private static final int LONGEST_TEXT = 65_536;
  // Far above any real price or limit, and low enough that no product of them overflows.
  private static final double LARGEST = 1e12;

  /**
   * The value as a String, Long, Double, Boolean, or list or map of strings; null if it is blank.
   */
  @Nullable Object read(Fields fields, String name) {
    return switch (this) {
      case TEXT -> text(fields, name);
      case LIST -> list(fields, name);
      case COUNT -> fields.integer(name, 1, Integer.MAX_VALUE);
      case INTEGER -> fields.integer(name, Long.MIN_VALUE, Long.MAX_VALUE);
      case NUMBER -> fields.number(name);
      case POSITIVE -> number(fields, name, Double.MIN_VALUE, LARGEST, "above 0 and at most 1e12");
      case AMOUNT -> number(fields, name, 0, LARGEST, "from 0 to 1e12");
      case FRACTION -> number(fields, name, 0, 1, "a fraction from 0 to 1");
      case FACTOR -> number(fields, name, 1, 10, "from 1 to 10");
      case TRUTH -> fields.truth(name);
      case TIME -> fields.time(name);
      case CURRENCY -> currency(fields, name);
      case MAP -> Params.read(fields, name);
    };
  }

  private static @Nullable String text(Fields fields, String name) {
    String text = fields.text(name);
    if (text != null && text.length() > LONGEST_TEXT) {
      throw fields.wrong(name, "at most " + LONGEST_TEXT + " characters");
    }
    return text;
  }

  private static @Nullable List<String> list(Fields fields, String name) {
    List<String> list = fields.list(name);
    List<String> names =
        list == null
            ? List.of()
            : list.stream().filter(each -> !each.isEmpty()).distinct().toList();
    return names.isEmpty() ? null : names;
  }

  private static @Nullable Double number(
      Fields fields, String name, double least, double most, String expected) {
    Double number = fields.number(name);
    if (number != null && (number < least || number > most)) {
      throw fields.wrong(name, expected);
    }
    return number;
  }

  private static @Nullable String currency(Fields fields, String name) {
    String code = fields.text(name);
    if (code != null && !code.matches("[A-Za-z]{3}")) {
      throw fields.wrong(name, "a three-letter code such as USD");
    }
    return code == null ? null : code.toUpperCase(Locale.ROOT);
  }
}
