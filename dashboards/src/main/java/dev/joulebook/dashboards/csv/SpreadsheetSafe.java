package dev.joulebook.dashboards.csv;

import dev.joulebook.model.Numbers;
import dev.joulebook.warehouse.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts an apostrophe before text that a spreadsheet would run as a formula. Numbers stay as they
 * are.
 */
record SpreadsheetSafe(RowSink table) implements RowSink {
  private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|\\s*[=+@-]");

  @Override
  public void start(List<String> columns) {
    table.start(columns.stream().map(SpreadsheetSafe::inert).toList());
  }

  @Override
  public void row(List<? extends @Nullable Object> values) {
    List<@Nullable Object> cells = new ArrayList<>(values);
    cells.replaceAll(value -> value instanceof String text ? inert(text) : value);
    table.row(cells);
  }

  @Override
  public void end() {
    table.end();
  }

  private static String inert(String text) {
    return FORMULA.matcher(text).lookingAt() && Numbers.decimal(text).isEmpty() ? "'" + text : text;
  }
}
