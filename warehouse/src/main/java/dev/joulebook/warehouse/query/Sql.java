package dev.joulebook.warehouse.query;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Words;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Table;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pieces of SQL text. */
public final class Sql {
  private static final int MOST_COMPARED = 250;

  private Sql() {}

  public static String literal(String text) {
    String quoted = "'" + text.replace("'", "''") + "'";
    // DuckDB would take a NUL for the end of the statement.
    return text.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
  }

  public static String file(String path) {
    return literal(unglobbed(path));
  }

  /** DuckDB takes every path that it reads as a glob. */
  public static String unglobbed(String path) {
    return path.replaceAll("[*?\\[]", "[$0]");
  }

  public static String list(Collection<String> texts) {
    return texts.stream().map(Sql::literal).collect(joining(", ", "[", "]"));
  }

  /** A condition that a text column holds one of these values. */
  public static String in(String column, Collection<String> values) {
    return values.isEmpty()
        ? "false"
        : column + values.stream().map(Sql::literal).collect(joining(", ", " IN (", ")"));
  }

  /**
   * Like {@link #in}, for a scan of wide rows. DuckDB reads every row before it applies an IN, and
   * applies this first; but each row is compared with every value.
   */
  public static String among(String column, Collection<String> values) {
    return values.size() < 2 || values.size() > MOST_COMPARED
        ? in(column, values)
        : "list_position(%s, %s) > 0".formatted(list(values), column);
  }

  /** Edges included; written so that it prunes row groups. */
  public static String between(String timeColumn, long since, long until) {
    return "%s BETWEEN make_timestamp_ns(%d) AND make_timestamp_ns(%d)"
        .formatted(timeColumn, since, until);
  }

  /**
   * Selects a table's rows from these files. A row-less branch gives every column of the current
   * schema, so an empty table answers, and so do files from before a column was added.
   */
  public static String scan(Table table, List<String> paths, boolean withFilename) {
    return scan(table, paths, withFilename, "");
  }

  /** Also gives each row's {@code filename} and {@code file_row_number}. There must be a file. */
  public static String numberedScan(Table table, List<String> paths) {
    return scan(table, paths, true, ", file_row_number = true");
  }

  /**
   * Also gives each row's {@code file_row_number}, and its file's {@code file_index} among the
   * paths.
   */
  public static String indexedScan(Table table, List<String> paths) {
    String empty =
        "SELECT *, 0::UBIGINT AS file_index, 0::BIGINT AS file_row_number FROM (%s)"
            .formatted(scan(table, List.of(), false));
    return paths.isEmpty()
        ? empty
        : "%s UNION ALL BY NAME SELECT *, file_index, file_row_number FROM read_parquet(%s, union_by_name = true, hive_partitioning = false)"
            .formatted(empty, paths.stream().map(Sql::file).collect(joining(", ", "[", "]")));
  }

  private static String scan(
      Table table, List<String> paths, boolean withFilename, String options) {
    String empty =
        table.columns().stream()
            .map(column -> "NULL::" + type(column) + " AS \"" + column.name() + "\"")
            .collect(
                joining(
                    ", ", "SELECT ", (withFilename ? ", '' AS filename" : "") + " WHERE false"));
    if (paths.isEmpty()) {
      return empty;
    }
    String files = paths.stream().map(Sql::file).collect(joining(",\n  ", "[\n  ", "]"));
    return empty + unionWith(files, withFilename, options);
  }

  /** What adds the rows of a list of files to the row-less branch. */
  static String unionWith(String files, boolean withFilename) {
    return unionWith(files, withFilename, "");
  }

  private static String unionWith(String files, boolean withFilename, String options) {
    return "\nUNION ALL BY NAME\nFROM read_parquet(%s, union_by_name = true, hive_partitioning = false, filename = %s%s)"
        .formatted(files, withFilename, options);
  }

  /** A query that gives these flat records as rows. */
  public static String rows(Class<? extends Record> type, List<? extends Record> records) {
    List<Column> columns = Column.of(type);
    Stream<String> values =
        records.stream()
            .map(
                row ->
                    columns.stream()
                        .map(column -> value(column, column.valueIn(row)))
                        .collect(joining(", ", "(true, ", ")")));
    // The first row only gives the types, and lets the list be empty.
    String types =
        columns.stream()
            .map(column -> "NULL::" + type(column))
            .collect(joining(", ", "(false, ", ")"));
    return "SELECT * EXCLUDE (_real) FROM (VALUES %s) AS given(_real, %s) WHERE _real"
        .formatted(
            Stream.concat(Stream.of(types), values).collect(joining(",\n  ")),
            columns.stream().map(column -> '"' + column.name() + '"').collect(joining(", ")));
  }

  private static String value(Column column, @Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    return column.kind() == Column.Kind.TIME
        ? "make_timestamp_ns(" + value + ")"
        : literal(value instanceof Enum<?> constant ? Words.label(constant) : value.toString())
            + "::"
            + type(column);
  }

  static String type(Column column) {
    return switch (column.kind()) {
      case TEXT -> "VARCHAR";
      case BOOLEAN -> "BOOLEAN";
      case INT -> "INTEGER";
      case LONG -> "BIGINT";
      case DOUBLE -> "DOUBLE";
      case TIME -> "TIMESTAMP_NS";
      case BYTES -> "BLOB";
      case LIST -> type(column.children().get(0)) + "[]";
      case MAP -> "MAP(VARCHAR, VARCHAR)";
      case STRUCT ->
          column.children().stream()
              .map(field -> "\"" + field.name() + "\" " + type(field))
              .collect(joining(", ", "STRUCT(", ")"));
    };
  }
}
