package dev.joulebook.warehouse.maintenance;

import static java.util.Objects.requireNonNull;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows by their positions in their files, which is how the compact job is told to drop them.
 */
final class RowPositions {
  /** Of a row's number, so many bits choose its place in a word that fits a signed BIGINT. */
  private static final int WORD_BITS = 5;

  private RowPositions() {}

  /**
   * The rows that pass a {@code WHERE} or {@code QUALIFY} clause over {@code stored}, the rows of
   * these files of one table. Files without such rows are left out.
   */
  static Map<TableFile, BitSet> find(List<TableFile> files, String clause, Database database) {
    Map<TableFile, BitSet> found = new TreeMap<>();
    if (files.isEmpty()) {
      return found;
    }
    String query =
        """
        SELECT filename, file_row_number >> %1$d AS word, bit_or(1::BIGINT << (file_row_number %% (1 << %1$d)))
        FROM (SELECT filename, file_row_number FROM (%2$s) AS stored %3$s) GROUP BY 1, 2
        """
            .formatted(
                WORD_BITS,
                Sql.numberedScan(files.get(0).table(), database.warehouse().fetch(files)),
                clause);
    Map<String, BitSet> byPath = new HashMap<>();
    database.execute("SET memory_limit = '1GB'");
    try {
      database.query("CREATE OR REPLACE TEMP TABLE _positions AS " + query);
      database.each(
          "FROM _positions",
          List.of(),
          new RowSink() {
            @Override
            public void start(List<String> columns) {}

            @Override
            public void row(List<? extends @Nullable Object> values) {
              BitSet rows =
                  byPath.computeIfAbsent(
                      (String) requireNonNull(values.get(0)), unused -> new BitSet());
              int first = Math.toIntExact((Long) requireNonNull(values.get(1)) << WORD_BITS);
              for (long bits = (Long) requireNonNull(values.get(2)); bits != 0; bits &= bits - 1) {
                rows.set(first + Long.numberOfTrailingZeros(bits));
              }
            }

            @Override
            public void end() {}
          });
    } finally {
      database.execute("DROP TABLE IF EXISTS _positions; RESET memory_limit");
    }
    byPath.forEach((path, rows) -> found.put(database.warehouse().fileAt(path), rows));
    return found;
  }
}
