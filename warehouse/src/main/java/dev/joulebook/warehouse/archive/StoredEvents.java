package dev.joulebook.warehouse.archive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Fields;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows back as events, without holding them. */
record StoredEvents(Database database) {
  /** A query of the rows that meet a condition, with times as events have them. */
  String select(Table table, String scan, String condition) {
    String columns =
        table.columns().stream()
            .map(
                column ->
                    (column.kind() == Column.Kind.TIME
                            ? "epoch_ns(\"%1$s\") AS \"%1$s\""
                            : "\"%s\"")
                        .formatted(column.name()))
            .collect(joining(", "));
    return "SELECT %s FROM (FROM %s WHERE %s)".formatted(columns, scan, condition);
  }

  String select(Table table, String condition) {
    return select(table, database.scan(table), condition);
  }

  void each(String query, Consumer<Fields> visitor) {
    database.each(
        query,
        List.of(),
        new RowSink() {
          private List<String> names = List.of();

          @Override
          public void start(List<String> columns) {
            names = columns;
          }

          @Override
          public void row(List<? extends @Nullable Object> values) {
            Map<String, @Nullable Object> named = new HashMap<>();
            for (int i = 0; i < names.size(); i++) {
              named.put(
                  names.get(i),
                  names.get(i).equals("chunk_gaps_us") && values.get(i) instanceof List<?> gaps
                      ? gaps.stream()
                          .mapToInt(gap -> ((Number) requireNonNull(gap)).intValue())
                          .toArray()
                      : values.get(i));
            }
            visitor.accept(new Fields(named, null));
          }

          @Override
          public void end() {}
        });
  }
}
