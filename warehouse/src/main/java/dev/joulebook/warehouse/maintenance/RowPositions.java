package dev.joulebook.warehouse.maintenance;

import static java.util.Objects.requireNonNull;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.RowBits;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds rows by their positions in their files, which is how the compact job is told to drop them.
 */
final class RowPositions {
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
        "SELECT filename, %s, %s FROM (SELECT filename, file_row_number FROM (%s) AS stored %s) GROUP BY 1, 2"
            .formatted(
                RowBits.WORD,
                RowBits.where("true"),
                Sql.numberedScan(files.get(0).table(), database.warehouse().fetch(files)),
                clause);
    Map<String, BitSet> byPath = new HashMap<>();
    database.execute("SET memory_limit = '1GB'");
    try {
      database.query("CREATE OR REPLACE TEMP TABLE _positions AS " + query);
      database.each(
          "FROM _positions",
          List.of(),
          RowSink.of(
              row ->
                  RowBits.unpack(
                      (Long) requireNonNull(row.get(1)),
                      (Long) requireNonNull(row.get(2)),
                      byPath.computeIfAbsent(
                          (String) requireNonNull(row.get(0)), unused -> new BitSet()))));
    } finally {
      database.execute("DROP TABLE IF EXISTS _positions; RESET memory_limit");
    }
    byPath.forEach((path, rows) -> found.put(database.warehouse().fileAt(path), rows));
    return found;
  }
}
