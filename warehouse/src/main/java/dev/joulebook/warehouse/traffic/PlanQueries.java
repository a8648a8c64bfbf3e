package dev.joulebook.warehouse.traffic;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.event.Service;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.table.RowSelection;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.archive.StoredTerms;
import dev.joulebook.warehouse.query.RowBits;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queries that the planners of traffic share, over one snapshot of the catalog. */
record PlanQueries(Database database, Catalog catalog) {
  /** SQL for the start of the minute in which a call or span ended, in Unix nanoseconds. */
  static final String END_MINUTE =
      "epoch_ns(ended_at) // %1$d * %1$d".formatted(CallSums.MINUTE_NANOS);

  PlanQueries(Database database) {
    this(database, database.catalog());
  }

  /**
   * Rows of files of one schema, with their {@code file_index} in the list and {@code
   * file_row_number}.
   */
  String numbered(Table table, List<TableFile> files) {
    return "(" + Sql.indexedScan(table, database.warehouse().fetch(files)) + ")";
  }

  void keep(String table, String query) {
    database.execute("CREATE OR REPLACE TEMP TABLE %s AS %s".formatted(table, query));
  }

  void drop(String... tables) {
    Arrays.stream(tables).forEach(table -> database.execute("DROP TABLE IF EXISTS " + table));
  }

  void each(String query, Consumer<List<? extends @Nullable Object>> visitor) {
    database.each(query, List.of(), RowSink.of(visitor));
  }

  boolean any(String query) {
    return !database.rows(query + " LIMIT 1", List.of()).rows().isEmpty();
  }

  /** The one value of a query, or 0 for NULL. */
  long number(String query) {
    return database.rows(query, List.of()).rows().get(0).get(0) instanceof Number value
        ? value.longValue()
        : 0;
  }

  static long number(List<? extends @Nullable Object> row, int column) {
    return ((Number) requireNonNull(row.get(column))).longValue();
  }

  static String text(List<? extends @Nullable Object> row, int column) {
    return (String) requireNonNull(row.get(column));
  }

  /** How many of these rows ended in each minute. */
  SortedMap<Long, Long> rowsByMinute(String rows) {
    SortedMap<Long, Long> counts = new TreeMap<>();
    each(
        "SELECT %s, count(*) FROM %s GROUP BY 1".formatted(END_MINUTE, rows),
        row -> counts.put(number(row, 0), number(row, 1)));
    return counts;
  }

  /**
   * The positions of some {@link #numbered} rows, and of those among them that meet each condition.
   */
  List<RowSelection> select(List<TableFile> files, String rows, List<String> marks) {
    String query =
        "SELECT file_index::BIGINT, %s, %s FROM (%s) GROUP BY 1, 2"
            .formatted(
                RowBits.WORD,
                Stream.concat(Stream.of("true"), marks.stream())
                    .map(RowBits::where)
                    .collect(Collectors.joining(", ")),
                rows);
    SortedMap<Integer, RowSelection> found = new TreeMap<>();
    each(
        query,
        row -> {
          RowSelection selection =
              found.computeIfAbsent(
                  (int) number(row, 0),
                  index ->
                      new RowSelection(
                          files.get(index).path(),
                          new BitSet(),
                          Stream.generate(BitSet::new).limit(marks.size()).toList()));
          RowBits.unpack(number(row, 1), number(row, 2), selection.rows());
          for (int mark = 0; mark < marks.size(); mark++) {
            RowBits.unpack(number(row, 1), number(row, 3 + mark), selection.marks().get(mark));
          }
        });
    return List.copyOf(found.values());
  }

  /** The highest version of each {@code service} event. */
  List<Service> services() {
    return StoredTerms.read(Service.class, "services", "service, valid_from", database);
  }
}
