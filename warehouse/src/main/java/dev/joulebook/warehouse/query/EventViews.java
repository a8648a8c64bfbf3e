package dev.joulebook.warehouse.query;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Table;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The SQL that follows from an event's record. */
public final class EventViews {
  private EventViews() {}

  /** A public view for each table whose record marks its identity, as a file of views has them. */
  static String all() {
    return Arrays.stream(Table.values())
        .filter(table -> !Column.identityOf(table.row()).isEmpty())
        .map(
            table ->
                "CREATE OR REPLACE TEMP VIEW %s AS\n%s;\n"
                    .formatted(table.folder(), latest(table.row(), "_" + table.folder())))
        .collect(joining("\n"));
  }

  /**
   * Selects the highest version of each event. Between equal versions the other columns decide, so
   * that the order of arrival does not.
   */
  public static String latest(Class<?> record, String rows) {
    List<String> identity = Column.identityOf(record);
    String instants = instants(record);
    return """
        SELECT *%s FROM (
          FROM %s
          QUALIFY row_number() OVER (PARTITION BY %s ORDER BY version DESC, %s) = 1)"""
        .formatted(
            instants.isEmpty() ? "" : " REPLACE (" + instants + ")",
            rows,
            quoted(identity.stream()),
            quoted(
                Column.of(record).stream()
                    .map(Column::name)
                    .filter(name -> !identity.contains(name))));
  }

  /** The items of a {@code REPLACE} that give each of the record's times as a TIMESTAMPTZ. */
  static String instants(Class<?> record) {
    return Column.of(record).stream()
        .filter(column -> column.kind() == Column.Kind.TIME)
        .map(column -> instant('"' + column.name() + '"') + " AS \"" + column.name() + '"')
        .collect(joining(",\n  "));
  }

  static String instant(String storedTime) {
    return "make_timestamptz(epoch_ns(" + storedTime + ") // 1000)";
  }

  private static String quoted(Stream<String> names) {
    return names.map(name -> '"' + name + '"').collect(joining(", "));
  }
}
