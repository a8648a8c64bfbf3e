package dev.joulebook.warehouse.iceberg;

import static java.util.Objects.requireNonNull;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Has DuckDB write a table's Parquet files, each named {@code PARTITION_DIGEST_UUID.parquet}. */
final class DataFileWriter {
  private static final int LONGEST_BOUND = 256;

  private final Database database;
  private final StorageFileIo io;
  private final String view;
  private final Schema schema;
  private final PartitionSpec spec;

  DataFileWriter(Database database, StorageFileIo io, String view, Table table) {
    this.database = database;
    this.io = io;
    this.view = view;
    schema = table.schema();
    spec = table.spec();
  }

  static String partitionOf(DataFile file) {
    return name(file).split("_", -1)[0];
  }

  private static String name(DataFile file) {
    return file.location().substring(file.location().lastIndexOf('/') + 1);
  }

  /**
   * The file that holds a partition's rows out of {@code source}: the {@code present} one if it
   * would be written the same again. Empty if there are no rows.
   */
  Optional<DataFile> write(String source, Partition partition, @Nullable DataFile present)
      throws IOException {
    Path draft = io.draft(view + "/data/draft_" + UUID.randomUUID() + ".parquet");
    try {
      database.rows(
          "COPY (SELECT %s FROM %s WHERE %s ORDER BY %s) TO %s (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 65536, FIELD_IDS {%s})"
              .formatted(
                  ViewSchema.selectList(schema),
                  source,
                  partition.condition(),
                  // One order only, so that equal rows give equal bytes. Requests' ids are text.
                  view.equals("requests") ? "run, sent_at, id" : "ALL",
                  Sql.literal(draft.toString()),
                  ViewSchema.fieldIds(schema.columns())),
          List.of());
      String start = partition.name() + "_" + digest(draft) + "_";
      if (present != null && name(present).startsWith(start)) {
        return Optional.of(present);
      }
      Metrics metrics = metrics(draft);
      if (metrics.recordCount() == 0) {
        return Optional.empty();
      }
      String key = view + "/data/" + start + UUID.randomUUID() + ".parquet";
      DataFiles.Builder file =
          DataFiles.builder(spec)
              .withPath(io.location(key))
              .withFormat(FileFormat.PARQUET)
              .withFileSizeInBytes(Files.size(draft))
              .withMetrics(metrics);
      if (spec.isPartitioned()) {
        file.withPartitionValues(
            Collections.singletonList(
                partition.name().equals(Partition.NO_DAY) ? null : partition.name()));
      }
      io.put(key, draft);
      return Optional.of(file.build());
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Bounds of times and texts, by which readers skip files. */
  private Metrics metrics(Path file) {
    List<Types.NestedField> columns =
        schema.columns().stream().filter(column -> !bound(column).isEmpty()).toList();
    String figures =
        columns.stream()
            .map(column -> ", count(%s), min(%<s), max(%<s)".formatted(bound(column)))
            .collect(Collectors.joining());
    Iterator<@Nullable Object> found =
        database
            .rows(
                "SELECT count(*)%s FROM read_parquet(%s, hive_partitioning = false)"
                    .formatted(figures, Sql.file(file.toString())),
                List.of())
            .rows()
            .get(0)
            .iterator();
    long rows = (Long) requireNonNull(found.next());
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (Types.NestedField column : columns) {
      values.put(column.fieldId(), rows);
      nulls.put(column.fieldId(), rows - (Long) requireNonNull(found.next()));
      Object least = found.next();
      Object most = found.next();
      if (least != null && (least + "" + most).length() <= 2 * LONGEST_BOUND) {
        lower.put(column.fieldId(), Conversions.toByteBuffer(column.type(), least));
        upper.put(column.fieldId(), Conversions.toByteBuffer(column.type(), most));
      }
    }
    return new Metrics(rows, null, values, nulls, null, lower, upper);
  }

  /** A column's value as Iceberg keeps its bounds; empty if it gets none. */
  private static String bound(Types.NestedField column) {
    String name = '"' + column.name() + '"';
    return switch (column.type().typeId()) {
      case STRING -> name;
      case TIMESTAMP -> "epoch_us(" + name + ")";
      default -> "";
    };
  }

  private static String digest(Path file) throws IOException {
    try (DigestInputStream bytes =
        new DigestInputStream(Files.newInputStream(file), MessageDigest.getInstance("SHA-256"))) {
      bytes.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().formatHex(bytes.getMessageDigest().digest(), 0, 8);
    } catch (NoSuchAlgorithmException absent) {
      throw new IllegalStateException(absent);
    }
  }
}
