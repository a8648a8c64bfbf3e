package dev.joulebook.warehouse;

import dev.joulebook.model.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Joins small files of one folder into one. A pipeline that commits every second would otherwise
 * leave more files than any query can open. Rows are copied as they are, so no figure changes.
 */
public record Merge(Table table, List<TableFile> inputs) {
  /** Files are merged with others of their size, so a row is rewritten only a few times. */
  private static final int FILES_IN_A_MERGE = 16;

  private static final int MOST_FILES_IN_A_MERGE = 256;
  private static final long SMALLEST_TIER_BYTES = 32 << 10;
  private static final long LARGE_BYTES = 8 << 20;

  /** The most pressing merge, if one is due. Unsettled files are left for the controller to see. */
  public static Optional<Merge> due(Warehouse warehouse, Catalog catalog, LocalDate today)
      throws IOException {
    Map<String, List<TableFile>> peers = new TreeMap<>();
    String yesterday = Table.ROOT + "/" + Table.POWER.folder() + "/" + today.minusDays(1);
    Set<String> past = new HashSet<>();
    for (TableFile file : catalog.files()) {
      long bytes =
          catalog.unsettled().contains(file) ? LARGE_BYTES : Files.size(warehouse.path(file));
      if (bytes < LARGE_BYTES) {
        // Little more will come for a past day, so its last few files need not wait for company.
        boolean over = file.isIn(Table.POWER) && file.folder().compareTo(yesterday) < 0;
        String key = over ? file.folder() : file.folder() + " " + tier(bytes);
        peers.computeIfAbsent(key, unused -> new ArrayList<>()).add(file);
        if (over) {
          past.add(key);
        }
      }
    }
    return peers.entrySet().stream()
        .filter(
            group ->
                group.getValue().size() >= (past.contains(group.getKey()) ? 4 : FILES_IN_A_MERGE))
        .map(Map.Entry::getValue)
        .max(Comparator.comparingInt(List::size))
        .map(
            files ->
                new Merge(
                    files.get(0).table(), files.stream().limit(MOST_FILES_IN_A_MERGE).toList()));
  }

  /**
   * Writes the merged file under a scratch folder. It needs no lock, and may run beside the writer.
   */
  public void write(Database database, Path scratch) throws IOException {
    Path folder = Files.createDirectories(scratch.resolve(inputs.get(0).folder()));
    Path output = folder.resolve("part-" + UUID.randomUUID() + "-merged.parquet");
    String order =
        switch (table) {
          case POWER -> "host, sampled_at";
          case REQUESTS -> "run, sent_at";
          case HOST_HOURS -> "boundary, hour, host";
          case PUBLISHED -> "id";
          case ASSIGNMENTS -> "host";
          case USAGE -> "started_at";
          case STATEMENT_LINES -> "month";
          default -> "run";
        };
    database.execute(
        """
        SET threads = 1; SET memory_limit = '1GB';
        COPY (SELECT * EXCLUDE (filename) FROM %s ORDER BY %s) TO %s (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 32768)
        """
            .formatted(database.scan(table, inputs), order, Sql.literal(output.toString())));
    Disk.sync(output);
  }

  private static int tier(long bytes) {
    return bytes < SMALLEST_TIER_BYTES ? 0 : 1 + tier(bytes / FILES_IN_A_MERGE);
  }
}
