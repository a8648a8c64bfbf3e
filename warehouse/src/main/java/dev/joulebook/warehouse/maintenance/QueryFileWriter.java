package dev.joulebook.warehouse.maintenance;

import static java.util.Objects.requireNonNull;

import dev.joulebook.files.Disk;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.FieldIds;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** Writes a query's rows as a table file, into a scratch folder. It needs no lock. */
public final class QueryFileWriter {
  private static final Pattern CHECKSUM = Pattern.compile(".*-crc(\\p{XDigit}{8})\\.parquet");

  private final Database database;
  private final Path scratch;

  public QueryFileWriter(Database database, Path scratch) {
    this.database = database;
    this.scratch = scratch;
  }

  /**
   * Writes a query's rows as one file of a table that has no dated folders, unless there are none.
   */
  public void write(Table table, String query, long groupRows) throws IOException {
    Optional<Path> draft = draft(table, query, groupRows);
    if (draft.isPresent()) {
      place(draft.get(), Table.ROOT + "/" + table.folder());
    }
  }

  private Optional<Path> draft(Table table, String query, long groupRows) throws IOException {
    Path draft = Files.createDirectories(scratch).resolve("draft");
    database.execute("SET threads = 1; SET memory_limit = '1GB'");
    try {
      database.execute(
          "COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE %d, FIELD_IDS {%s})"
              .formatted(
                  query, Sql.literal(draft.toString()), groupRows, fieldIds("", table.columns())));
    } finally {
      database.execute("RESET threads; RESET memory_limit");
    }
    if (number("SELECT count(*) FROM " + rowsOf(draft)) == 0) {
      Files.delete(draft);
      return Optional.empty();
    }
    Disk.sync(draft);
    return Optional.of(draft);
  }

  private static String fieldIds(String prefix, List<Column> columns) {
    StringJoiner ids = new StringJoiner(", ");
    for (Column column : columns) {
      String path = prefix + column.name();
      String children =
          column.children().isEmpty() ? "" : ", " + fieldIds(path + ".", column.children());
      ids.add(
          "'%s': {__duckdb_field_id: %d%s}".formatted(column.name(), FieldIds.of(path), children));
    }
    return ids.toString();
  }

  /** DuckDB writes no page checksums, so the name carries one. */
  private void place(Path draft, String folder) throws IOException {
    Files.move(
        draft,
        Files.createDirectories(scratch.resolve(folder))
            .resolve("part-%s-crc%s.parquet".formatted(UUID.randomUUID(), checksum(draft))));
  }

  private static String rowsOf(Path draft) {
    return "read_parquet(" + Sql.file(draft.toString()) + ")";
  }

  /** False only for a file whose name has a checksum that its bytes do not. */
  static boolean matchesItsName(Path file) throws IOException {
    Matcher name = CHECKSUM.matcher(file.getFileName().toString());
    return !name.matches() || name.group(1).equals(checksum(file));
  }

  private static String checksum(Path file) throws IOException {
    try (CheckedInputStream bytes =
        new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
      bytes.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().toHexDigits((int) bytes.getChecksum().getValue());
    }
  }

  private long number(String query) {
    return (Long) requireNonNull(database.rows(query, List.of()).rows().get(0).get(0));
  }
}
