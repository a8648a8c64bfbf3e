package dev.joulebook.dashboards.csv;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.RowSink;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Comma-separated values with a header. NULL is an empty cell, and empty text is two quotes. */
public final class CsvTable implements RowSink {
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[,\"\r\n]|^$");

  /** A cell may hold tabs and lines, but nothing that drives a terminal or ends a C string. */
  private static final Pattern HARMFUL = Pattern.compile("[\\p{Cc}&&[^\\t\\r\\n]]");

  private final PrintWriter out;

  private CsvTable(PrintWriter out) {
    this.out = out;
  }

  /** Text that a spreadsheet would run as a formula gets an apostrophe before it. */
  public static RowSink to(PrintWriter out) {
    return new SpreadsheetSafe(new CsvTable(out));
  }

  /** The whole value, for a program to read. */
  public static String exact(Object value) {
    if (value instanceof Double number && Double.isFinite(number)) {
      String plain = BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
      return plain.contains(".") ? plain : plain + ".0";
    }
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return value instanceof Collection || value instanceof Map
        ? Json.write(value)
        : value.toString();
  }

  @Override
  public void start(List<String> columns) {
    row(columns);
  }

  @Override
  public void row(List<? extends @Nullable Object> values) {
    out.println(values.stream().map(CsvTable::cell).collect(joining(",")));
  }

  @Override
  public void end() {}

  private static String cell(@Nullable Object value) {
    if (value == null) {
      return "";
    }
    String text = HARMFUL.matcher(exact(value)).replaceAll(part -> Words.visible(part.group()));
    return NEEDS_QUOTES.matcher(text).find() ? "\"" + text.replace("\"", "\"\"") + "\"" : text;
  }
}
