package dev.joulebook.warehouse.traffic;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.warehouse.storage.Catalog;
import java.util.stream.Collectors;
import java.util.function.Consumer;
import dev.joulebook.warehouse.Database;
import dev.joulebook.model.event.EventReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import dev.joulebook.model.table.RowSelection;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.model.event.Service;
import java.util.SortedMap;
import dev.joulebook.warehouse.query.Sql;
import java.util.stream.Stream;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.TreeMap;

/** The queries that the planners of traffic share, over one snapshot of the catalog. */
record PlanQueries(Database database, Catalog catalog) {
  /** SQL for the start of the minute in which a call or span ended, in Unix nanoseconds. */
  static final String END_MINUTE = "epoch_ns(ended_at) // %1$d * %1$d".formatted(CallSums.MINUTE_NANOS);

  /** Of a row's number, so many bits choose its place in a word that fits a signed BIGINT. */
  private static final int WORD_BITS = 5;

  PlanQueries(Database database) {
    this(database, database.catalog());
  }

  /** Rows of files of one schema, with their {@code file_index} in the list and {@code file_row_number}. */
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
    return database.rows(query, List.of()).rows().get(0).get(0) instanceof Number value ? value.longValue() : 0;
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
    each("SELECT %s, count(*) FROM %s GROUP BY 1".formatted(END_MINUTE, rows), row -> counts.put(number(row, 0), number(row, 1)));
    return counts;
  }

  /** The positions of some {@link #numbered} rows, and of those among them that meet each condition. */
  List<RowSelection> select(List<TableFile> files, String rows, List<String> marks) {
    String bit = "1::BIGINT << (file_row_number %% %d)".formatted(1 << WORD_BITS);
    String query =
        "SELECT file_index::BIGINT, file_row_number >> %d, bit_or(%s)%s FROM (%s) GROUP BY 1, 2"
            .formatted(WORD_BITS, bit, marks.stream().map(mark -> ", bit_or(if(%s, %s, 0))".formatted(mark, bit)).collect(Collectors.joining()), rows);
    SortedMap<Integer, RowSelection> found = new TreeMap<>();
    each(query, row -> {
      RowSelection selection =
          found.computeIfAbsent((int) number(row, 0),
              index -> new RowSelection(files.get(index).path(), new BitSet(), Stream.generate(BitSet::new).limit(marks.size()).toList()));
      int first = Math.toIntExact(number(row, 1) << WORD_BITS);
      for (int column = 2; column < row.size(); column++) {
        BitSet positions = column == 2 ? selection.rows() : selection.marks().get(column - 3);
        for (long bits = number(row, column); bits != 0; bits &= bits - 1) {
          positions.set(first + Long.numberOfTrailingZeros(bits));
        }
      }
    });
    return List.copyOf(found.values());
  }

  /** The highest version of each {@code service} event. */
  List<Service> services() {
    if (catalog.files(Table.SERVICES).isEmpty()) {
      return List.of();
    }
    return database.query("SELECT 'service' AS type, * FROM services ORDER BY service, valid_from").named().stream()
        .map(row -> (Service) EventReader.read(row))
        .toList();
  }
}
