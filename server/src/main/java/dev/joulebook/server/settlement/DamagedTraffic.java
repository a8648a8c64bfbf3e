package dev.joulebook.server.settlement;

import dev.joulebook.jobs.parquet.PageChecksums;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.maintenance.IntegrityCheck;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.SetAsideFile;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Sets aside the damaged files that would hold up all traffic, and releases those that are mended.
 */
record DamagedTraffic(WarehouseWriter writer, Database database) {
  /** False if no damaged file explains the failure. */
  boolean setAsideCauseOf(RuntimeException failure) throws IOException {
    String message = FailureMessages.describe(failure);
    Catalog catalog = writer.catalog().withoutSetAsideFiles();
    List<TableFile> inputs =
        catalog.files().stream()
            .filter(
                file -> Table.OF_TRAFFIC.contains(file.table()) || file.isIn(Table.SERVICE_HOURS))
            .toList();
    List<TableFile> suspects =
        inputs.stream().filter(file -> message.contains(file.path())).toList();
    // DuckDB does not always name the file. Rounds mostly read the newest.
    if (suspects.isEmpty()
        && message.contains("cannot read")
        && !message.contains("Out of Memory")) {
      suspects =
          inputs.stream()
              .sorted(
                  Comparator.comparingLong((TableFile file) -> catalog.stats(file).latest())
                      .reversed())
              .toList();
    }
    for (TableFile file : suspects) {
      Optional<String> damage = damage(file);
      if (damage.isPresent()) {
        writer.settleWithout(SetAsideFile.of(file, catalog, damage.get(), false));
        return true;
      }
    }
    return false;
  }

  /** A file that is set aside is looked at again when it is marked as unsettled. */
  void releaseMended() throws IOException {
    for (SetAsideFile aside : writer.catalog().setAsideFiles()) {
      Catalog catalog = writer.catalog();
      if (catalog.unsettled().contains(aside.file())) {
        if (damage(aside.file()).isEmpty()) {
          writer.release(aside);
        } else {
          writer.markSettled(List.of(aside.file()), List.of());
        }
      } else if (!catalog.files().contains(aside.file()) && (!aside.lost() || cameAgain(aside))) {
        writer.release(aside);
      }
    }
  }

  /** Whether new files have as many rows as the lost one, from its first instant to its last. */
  private boolean cameAgain(SetAsideFile lost) {
    Table table = lost.file().table();
    Catalog catalog = writer.catalog().withoutSetAsideFiles();
    List<TableFile> fresh =
        catalog.overlapping(table, lost.earliest(), lost.latest()).stream()
            .filter(catalog.unsettled()::contains)
            .toList();
    String query =
        """
        SELECT 1 FROM %s WHERE service BETWEEN $1 AND $2 AND epoch_ns(%2$s) >= $3 AND epoch_ns(ended_at) <= $4
        HAVING count(*) >= $5 AND epoch_ns(min(%2$s)) = $3 AND epoch_ns(max(ended_at)) = $4
          AND min(service) = $1 AND max(service) = $2
        """;
    return !fresh.isEmpty()
        && lost.firstService() != null
        && lost.lastService() != null
        && !database
            .rows(
                query.formatted(
                    database.scan(table, fresh), table == Table.SPANS ? "sent_at" : "ended_at"),
                List.of(
                    lost.firstService(),
                    lost.lastService(),
                    lost.earliest(),
                    lost.latest(),
                    lost.fileRows()))
            .rows()
            .isEmpty();
  }

  private Optional<String> damage(TableFile file) throws IOException {
    return new IntegrityCheck(writer.warehouse(), database).damage(file, PageChecksums::hold);
  }
}
