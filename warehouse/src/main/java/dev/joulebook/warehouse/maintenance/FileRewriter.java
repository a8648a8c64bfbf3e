package dev.joulebook.warehouse.maintenance;

import static java.util.Objects.requireNonNull;

import dev.joulebook.files.Disk;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.FieldIds;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** Writes table files again into a scratch folder, without some of their rows. It needs no lock. */
public final class FileRewriter {
  private static final long ROW_GROUP_BYTES = 4 << 20;
  private static final Pattern CHECKSUM = Pattern.compile(".*-crc(\\p{XDigit}{8})\\.parquet");

  private final Database database;
  private final Path scratch;

  public FileRewriter(Database database, Path scratch) {
    this.database = database;
    this.scratch = scratch;
  }

  /** A subquery over files of one table, with {@code filename} and {@code file_row_number}. */
  String numbered(List<TableFile> files) {
    return "(" + Sql.numberedScan(files.get(0).table(), database.warehouse().fetch(files)) + ")";
  }

  /**
   * Joins files of one folder, or readings of one month, keeping the rows that pass {@code clause}.
   * One file alone keeps its order, and so streams.
   */
  void join(List<TableFile> files, String clause) throws IOException {
    long bytes = files.stream().mapToLong(file -> database.catalog().stats(file).bytes()).sum();
    long rows = files.stream().mapToLong(file -> database.catalog().stats(file).rows()).sum();
    String order = files.size() == 1 ? "" : " ORDER BY " + order(files.get(0).table());
    write(
        files.get(0),
        "SELECT * EXCLUDE (filename, file_row_number) FROM "
            + numbered(files)
            + " "
            + clause
            + order,
        Math.max(2048, Math.min(32_768, ROW_GROUP_BYTES * rows / Math.max(1, bytes))));
  }

  /**
   * Writes a query's rows as one file of a table that has no dated folders, unless there are none.
   */
  public void write(Table table, String query, long groupRows) throws IOException {
    Optional<Path> draft = draft(table, query, groupRows);
    if (draft.isPresent()) {
      place(draft.get(), Table.ROOT + "/" + table.folder(), "");
    }
  }

  private void write(TableFile like, String query, long groupRows) throws IOException {
    Path draft = draft(like.table(), query, groupRows).orElse(null);
    if (draft != null && like.isIn(Table.POWER)) {
      Fields span =
          database
              .rows(
                  "SELECT epoch_ns(min(sampled_at)) AS since, epoch_ns(max(sampled_at)) AS until FROM "
                      + rowsOf(draft),
                  List.of())
              .named()
              .get(0);
      LocalDate first = Times.utcDay(span.required("since", span::total));
      LocalDate last = Times.utcDay(span.required("until", span::total));
      place(
          draft,
          Table.ROOT + "/" + Table.POWER.folder(first),
          first.equals(last) ? "" : "-to" + last);
    } else if (draft != null) {
      place(draft, like.folder(), "");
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
  private void place(Path draft, String folder, String days) throws IOException {
    Files.move(
        draft,
        Files.createDirectories(scratch.resolve(folder))
            .resolve(
                "part-%s%s-crc%s.parquet".formatted(UUID.randomUUID(), days, checksum(draft))));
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

  private static String order(Table table) {
    return switch (table) {
      case POWER -> "host, sampled_at";
      case REQUESTS -> "run, sent_at";
      case HOST_HOURS -> "boundary, hour, host";
      case PUBLISHED -> "id";
      case ASSIGNMENTS -> "host";
      case DELETIONS -> "subject";
      case USAGE -> "started_at";
      case STATEMENT_LINES -> "month";
      case RUN_EVENTS, REJECTS, RESULTS, REQUEST_SHARES -> "run";
      default -> '"' + table.columns().get(0).name() + '"';
    };
  }
}
