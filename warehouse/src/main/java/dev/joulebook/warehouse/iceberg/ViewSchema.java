package dev.joulebook.warehouse.iceberg;

import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A view's columns as an Iceberg schema. */
final class ViewSchema {
  private ViewSchema() {}

  /** From the rows of DuckDB's {@code DESCRIBE}. A table gives the columns ids of its own. */
  static Schema of(Rows described) {
    List<Types.NestedField> fields = new ArrayList<>();
    AtomicInteger ids = new AtomicInteger();
    for (List<@Nullable Object> column : described.rows()) {
      fields.add(
          Types.NestedField.optional(
              ids.incrementAndGet(),
              String.valueOf(column.get(0)),
              ColumnTypes.iceberg(String.valueOf(column.get(1)), ids::incrementAndGet)));
    }
    return new Schema(fields);
  }

  /** Columns that stay keep their ids. One whose type changes becomes a new column. */
  static void evolve(Transaction change, Schema wanted) {
    List<Types.NestedField> gone = lacking(change.table().schema(), wanted);
    if (!gone.isEmpty()) {
      UpdateSchema update = change.updateSchema();
      gone.forEach(column -> update.deleteColumn(column.name()));
      update.commit();
    }
    List<Types.NestedField> added = lacking(wanted, change.table().schema());
    if (!added.isEmpty()) {
      UpdateSchema update = change.updateSchema();
      added.forEach(column -> update.addColumn(column.name(), column.type()));
      for (int i = wanted.columns().size() - 1; i >= 0; i--) {
        update.moveFirst(wanted.columns().get(i).name());
      }
      update.commit();
    }
  }

  /** The columns of one schema that the other does not have, with that type. */
  private static List<Types.NestedField> lacking(Schema one, Schema other) {
    return one.columns().stream()
        .filter(
            column -> {
              Type there = other.findType(column.name());
              return there == null
                  || !ColumnTypes.duckDb(there).equals(ColumnTypes.duckDb(column.type()));
            })
        .toList();
  }

  /** The columns to select, each cast to the type that the table declares. */
  static String selectList(Schema schema) {
    return schema.columns().stream()
        .map(
            column ->
                "\"%1$s\"::%2$s AS \"%1$s\""
                    .formatted(column.name(), ColumnTypes.duckDb(column.type())))
        .collect(Collectors.joining(", "));
  }

  /** For DuckDB's option {@code FIELD_IDS}. */
  static String fieldIds(List<Types.NestedField> fields) {
    return fields.stream()
        .map(
            field ->
                "%s: {__duckdb_field_id: %d%s}"
                    .formatted(
                        Sql.literal(field.name()),
                        field.fieldId(),
                        field.type().isNestedType()
                            ? ", " + fieldIds(field.type().asNestedType().fields())
                            : ""))
        .collect(Collectors.joining(", "));
  }
}
