package dev.joulebook.cli.terminal;

import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.csv.CsvTable;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Values as a terminal should show them. */
public final class Text {
  static final String UNKNOWN = "-";

  private Text() {}

  static String readable(@Nullable Object value) {
    if (value instanceof Double number && Double.isFinite(number)) {
      BigDecimal decimal = BigDecimal.valueOf(number);
      decimal =
          Math.abs(number) < 1e4
              ? decimal.round(new MathContext(6))
              : decimal.setScale(2, RoundingMode.HALF_EVEN);
      return decimal.stripTrailingZeros().toPlainString();
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Text::readable).collect(joining(", "));
    }
    return value == null ? "NULL" : Words.safe(CsvTable.exact(value));
  }

  /** A figure to four digits, a count in full, or a dash. */
  static String figure(Fields row, String column) {
    Object value = row.raw(column);
    if (value instanceof Double number) {
      return Numbers.rounded(number);
    }
    if (value instanceof Long count) {
      return String.format(Locale.ROOT, "%,d", count);
    }
    return value == null ? UNKNOWN : readable(value);
  }

  /** Breaks prose at spaces, and indents the lines after the first. */
  static String wrapped(String text, String indent) {
    return Words.safe(text)
        .replaceAll("(.{1,%d}|\\S+)(?: +|$)".formatted(100 - indent.length()), "$1\n" + indent)
        .stripTrailing();
  }
}
