package dev.joulebook.warehouse;

import dev.joulebook.model.Fields;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query's answer. Values are null, String, Boolean, Number, or a List or Map of those; times are
 * ISO 8601 text.
 */
public record Rows(List<String> columns, List<List<@Nullable Object>> rows) {
  /** Each row by column name. */
  public List<Fields> named() {
    return rows.stream()
        .map(
            row -> {
              Map<String, @Nullable Object> values = new LinkedHashMap<>();
              for (int i = 0; i < columns.size(); i++) {
                values.put(columns.get(i), row.get(i));
              }
              return new Fields(values, null);
            })
        .toList();
  }

  public void copyTo(RowSink sink) {
    sink.start(columns);
    rows.forEach(sink::row);
    sink.end();
  }
}
