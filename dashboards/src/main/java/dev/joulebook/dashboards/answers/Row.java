package dev.joulebook.dashboards.answers;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** A row of a macro's answer, as words. */
record Row(Fields fields) {
  static final String UNKNOWN = "-";

  boolean has(String column) {
    return fields.raw(column) != null;
  }

  boolean is(String column) {
    return Objects.equals(fields.raw(column), true);
  }

  boolean isNot(String column) {
    return Objects.equals(fields.raw(column), false);
  }

  boolean is(String column, String value) {
    return value.equals(fields.raw(column));
  }

  /** NaN where unknown, so that every comparison with it is false. */
  double number(String column) {
    return fields.raw(column) instanceof Number number ? number.doubleValue() : Double.NaN;
  }

  String text(String column) {
    Object value = fields.raw(column);
    if (value instanceof Number number) {
      return Numbers.rounded(number.doubleValue());
    }
    return list(column).isEmpty() ? UNKNOWN : String.join(", ", list(column));
  }

  List<String> list(String column) {
    Object value = fields.raw(column);
    if (value instanceof List<?> list) {
      return list.stream().map(String::valueOf).toList();
    }
    return value == null ? List.of() : List.of(value.toString());
  }

  /** The column in a {@link String#format} pattern for a double. */
  String formatted(String pattern, String column, double scale) {
    return has(column) ? String.format(Locale.ROOT, pattern, scale * number(column)) : UNKNOWN;
  }

  /** The column's text between two others, or nothing where it is unknown. */
  String framed(String before, String column, String after) {
    return has(column) ? before + text(column) + after : "";
  }
}
