package dev.joulebook.dashboards.answers;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.warehouse.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns of a table for people. One that no row has a value for is left out. */
final class Columns {
  private final Map<String, Function<Row, String>> cells = new LinkedHashMap<>();

  Columns add(String heading, Function<Row, String> cell) {
    cells.put(heading, cell);
    return this;
  }

  Columns add(String heading, String column) {
    return add(heading, row -> row.text(column));
  }

  Columns same(String... columns) {
    Arrays.stream(columns).forEach(column -> add(column, column));
    return this;
  }

  /** The row's curve, where there are several. */
  Columns curve(CurveLabels labels) {
    return add("curve", row -> labels.hasSeveralCurves() ? labels.curve(row.text("curve")) : "");
  }

  /** The curve and point of a row that has {@code runs}. */
  Columns place(CurveLabels labels) {
    return curve(labels).add("point", row -> labels.point(row.fields()));
  }

  /** Prose, which is blank rather than unknown where there is none. */
  Columns remark(String heading, String column) {
    return add(heading, row -> row.framed("", column, ""));
  }

  Rows over(List<Row> rows) {
    Map<String, Function<Row, String>> kept = new LinkedHashMap<>(cells);
    kept.values()
        .removeIf(
            cell ->
                rows.stream()
                    .map(cell)
                    .allMatch(text -> text.isEmpty() || text.equals(Row.UNKNOWN)));
    List<List<@Nullable Object>> shown = new ArrayList<>();
    for (Row row : rows) {
      List<@Nullable Object> line = new ArrayList<>();
      kept.values().forEach(cell -> line.add(cell.apply(row)));
      shown.add(line);
    }
    return new Rows(List.copyOf(kept.keySet()), shown);
  }
}
