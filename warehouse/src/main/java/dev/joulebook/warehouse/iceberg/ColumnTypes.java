package dev.joulebook.warehouse.iceberg;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Translates between DuckDB's types and those of Iceberg's format 2. */
final class ColumnTypes {
  private ColumnTypes() {}

  /** From a type as {@code DESCRIBE} spells it. What Iceberg has no type for becomes text. */
  static Type iceberg(String sql, IntSupplier ids) {
    if (sql.endsWith("]")) {
      return Types.ListType.ofOptional(
          ids.getAsInt(), iceberg(sql.substring(0, sql.lastIndexOf('[')), ids));
    }
    List<String> parts = arguments(sql);
    return switch (sql.split("\\(", -1)[0]) {
      case "BOOLEAN" -> Types.BooleanType.get();
      case "TINYINT", "UTINYINT", "SMALLINT", "USMALLINT", "INTEGER" -> Types.IntegerType.get();
      case "UINTEGER", "BIGINT" -> Types.LongType.get();
      // Such as a sum of counts, of which DuckDB by itself would write a double.
      case "UBIGINT", "HUGEINT", "UHUGEINT" -> Types.DecimalType.of(38, 0);
      case "DECIMAL" ->
          Types.DecimalType.of(Integer.parseInt(parts.get(0)), Integer.parseInt(parts.get(1)));
      case "FLOAT", "DOUBLE" -> Types.DoubleType.get();
      case "DATE" -> Types.DateType.get();
      // Every time in a warehouse is in UTC.
      case "TIMESTAMP WITH TIME ZONE", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" ->
          Types.TimestampType.withZone();
      case "BLOB" -> Types.BinaryType.get();
      case "MAP" ->
          Types.MapType.ofOptional(
              ids.getAsInt(),
              ids.getAsInt(),
              iceberg(parts.get(0), ids),
              iceberg(parts.get(1), ids));
      case "STRUCT" -> Types.StructType.of(parts.stream().map(part -> field(part, ids)).toList());
      default -> Types.StringType.get();
    };
  }

  /** The type that DuckDB writes to Parquet as Iceberg expects this one. It names no ids. */
  static String duckDb(Type type) {
    return switch (type.typeId()) {
      case TIMESTAMP -> "TIMESTAMPTZ";
      case LIST -> duckDb(type.asListType().elementType()) + "[]";
      case MAP ->
          "MAP(%s, %s)"
              .formatted(duckDb(type.asMapType().keyType()), duckDb(type.asMapType().valueType()));
      case STRUCT ->
          type.asStructType().fields().stream()
              .map(field -> '"' + field.name() + "\" " + duckDb(field.type()))
              .collect(joining(", ", "STRUCT(", ")"));
      // DuckDB knows the others by Iceberg's names too.
      default -> type.toString();
    };
  }

  private static Types.NestedField field(String sql, IntSupplier ids) {
    int end = sql.startsWith("\"") ? sql.indexOf('"', 1) + 1 : sql.indexOf(' ');
    return Types.NestedField.optional(
        ids.getAsInt(),
        sql.substring(0, end).replace("\"", ""),
        iceberg(sql.substring(end + 1), ids));
  }

  /** What stands between the commas of the outermost parentheses. */
  private static List<String> arguments(String sql) {
    List<String> arguments = new ArrayList<>();
    int start = sql.indexOf('(') + 1;
    int depth = 0;
    for (int i = 0; i < sql.length(); i++) {
      char next = sql.charAt(i);
      if (depth == 1 && (next == ',' || next == ')')) {
        arguments.add(sql.substring(start, i).strip());
        start = i + 1;
      }
      if (next == '(') {
        depth++;
      } else if (next == ')') {
        depth--;
      }
    }
    return arguments;
  }
}
