package dev.joulebook.warehouse.query;

import static java.util.stream.Collectors.joining;

import dev.joulebook.energy.Settlement;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The real views and macros in a real DuckDB, over rows in memory instead of Parquet files. */
public final class MemoryWarehouse implements AutoCloseable {
  /** Where a test's times count from, in Unix nanoseconds. */
  public static final long START = 1_772_445_600L * Times.SECOND;

  private final Database database = new Database(new Warehouse(Path.of("target", "no-warehouse")));

  public MemoryWarehouse() {
    database.execute("SET threads = 1");
    for (Table table : Table.values()) {
      database.query("CREATE TEMP TABLE rows_of_%s AS FROM _%<s".formatted(table.folder()));
      database.execute(
          "CREATE OR REPLACE TEMP VIEW _%s AS FROM rows_of_%<s".formatted(table.folder()));
    }
  }

  /** An event from the fields of its JSON, written with single quotes. */
  public static Event event(String fields) {
    return EventReader.read(("{" + fields + "}").replace('\'', '"'));
  }

  /** What a run of these events settles to, once it has ended. */
  public static RunResult settle(String run, List<Event> events) {
    List<Event> ended = new ArrayList<>(events);
    long requests = Event.only(Request.class, events).stream().map(Request::id).distinct().count();
    ended.add(new RunEnd(run, requests, 0));
    return Settlement.preview(run, ended);
  }

  /** Stores each run's requests, facts and result. */
  public void addRuns(Map<String, List<Event>> runs) {
    List<Event> events = runs.values().stream().flatMap(List::stream).toList();
    add(Table.REQUESTS, Event.only(Request.class, events));
    add(Table.RUN_EVENTS, Event.only(RunFact.class, events).stream().map(RunEventRow::of).toList());
    add(
        Table.RESULTS,
        runs.entrySet().stream().map(run -> settle(run.getKey(), run.getValue())).toList());
  }

  /** Stores a run that is known by its totals alone. Both are JSON fields, as for an event. */
  public void addTotals(String run, String contract, String totals) {
    addRuns(
        Map.of(
            run,
            List.of(
                event("'type':'run','run':'%s',%s".formatted(run, contract)),
                event("'type':'totals','run':'%s',%s".formatted(run, totals)))));
  }

  public void add(Table table, List<? extends Record> rows) {
    if (!rows.isEmpty()) {
      Column row = new Column("row", Column.Kind.STRUCT, table.row(), table.columns(), null);
      database.query(
          "INSERT INTO rows_of_%s BY NAME SELECT unnest(?::JSON::%s[], max_depth := 2)"
              .formatted(table.folder(), Sql.type(row)),
          Json.write(rows.stream().map(each -> stored(row, each)).toList()));
    }
  }

  public void clear() {
    for (Table table : Table.values()) {
      database.execute("DELETE FROM rows_of_" + table.folder());
    }
  }

  /** Makes a table for a step to read. */
  public void given(String name, String query) {
    database.query("CREATE OR REPLACE TEMP TABLE " + name + " AS " + query);
  }

  public Rows query(String query, Object... parameters) {
    return database.query(query, parameters);
  }

  /** Each row as one line, with {@code |} between its values. */
  public List<String> lines(String query, Object... parameters) {
    return query(query, parameters).rows().stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining(" | ")))
        .toList();
  }

  @Override
  public void close() {
    database.close();
  }

  private static @Nullable Object stored(Column column, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (column.kind()) {
      case TIME ->
          Times.instant((Long) value)
              .atOffset(ZoneOffset.UTC)
              .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
      case LIST ->
          value instanceof List<?> list
              ? list.stream().map(each -> stored(column.children().get(0), each)).toList()
              : Arrays.stream((int[]) value).boxed().toList();
      case STRUCT -> {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        column
            .children()
            .forEach(field -> fields.put(field.name(), stored(field, field.valueIn(value))));
        yield fields;
      }
      default -> value instanceof Enum<?> constant ? Words.label(constant) : value;
    };
  }
}
