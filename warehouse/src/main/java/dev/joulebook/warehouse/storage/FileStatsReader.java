package dev.joulebook.warehouse.storage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds files' statistics, from their key columns alone. */
final class FileStatsReader implements AutoCloseable {
  private static final int FILES_IN_A_QUERY = 256;

  private final Warehouse warehouse;
  private @Nullable Database database;

  FileStatsReader(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** A file that cannot be read gets statistics that rule nothing out. */
  Map<TableFile, FileStats> read(Collection<TableFile> files) throws IOException {
    Map<TableFile, FileStats> stats = new HashMap<>();
    for (Table table : Table.values()) {
      List<TableFile> own = Catalog.in(table, files);
      for (int first = 0; first < own.size(); first += FILES_IN_A_QUERY) {
        read(table, own.subList(first, Math.min(own.size(), first + FILES_IN_A_QUERY)), stats);
      }
    }
    return stats;
  }

  private void read(Table table, List<TableFile> files, Map<TableFile, FileStats> stats)
      throws IOException {
    if (database == null) {
      database = new Database(warehouse);
    }
    Map<TableFile, Fields> rows = new HashMap<>();
    try {
      for (Fields row :
          database
              .rows(query(table) + database.scan(table, files) + " GROUP BY filename", List.of())
              .named()) {
        rows.put(warehouse.fileAt((String) requireNonNull(row.raw("filename"))), row);
      }
    } catch (IllegalStateException unreadable) {
      if (files.size() > 1) {
        read(table, files.subList(0, files.size() / 2), stats);
        read(table, files.subList(files.size() / 2, files.size()), stats);
        return;
      }
    }
    for (TableFile file : files) {
      long bytes = warehouse.path(file).toFile().length();
      Fields row = rows.get(file);
      stats.put(
          file,
          row == null
              ? FileStats.unread(bytes)
              : new FileStats(
                  bytes,
                  row.required("rows", row::total),
                  (String) row.raw("first_key"),
                  (String) row.raw("last_key"),
                  requireNonNullElse((Long) row.raw("earliest"), Long.MIN_VALUE),
                  requireNonNullElse((Long) row.raw("latest"), Long.MAX_VALUE)));
    }
  }

  private static String query(Table table) {
    String key = FileStats.keyColumn(table);
    String time =
        switch (table) {
          case POWER, GAUGES -> "sampled_at";
          case HOLDS -> "valid_from";
          case HOST_HOURS, LEDGER_LINES, HOLDER_LINES, SERVICE_HOURS -> "hour";
          case CALLS, TRACED_CALLS -> "ended_at";
          case SPANS -> "sent_at";
          case CALL_SUMS -> "minute";
          default -> "NULL::TIMESTAMP_NS";
        };
    String end =
        switch (table) {
          case HOLDS -> "valid_to";
          case SPANS -> "ended_at";
          case CALL_SUMS -> "cohort";
          default -> time;
        };
    return "SELECT filename, count(*) AS rows, min(%1$s) AS first_key, max(%1$s) AS last_key, epoch_ns(min(%2$s)) AS earliest, epoch_ns(max(%3$s)) AS latest FROM "
        .formatted(key, time, end);
  }

  @Override
  public void close() {
    if (database != null) {
      database.close();
    }
  }
}
