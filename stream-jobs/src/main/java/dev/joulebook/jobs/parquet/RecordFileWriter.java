package dev.joulebook.jobs.parquet;

import dev.joulebook.model.event.Request;
import dev.joulebook.model.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes records of one class as a Parquet file. It decides where row groups end, because {@code
 * ParquetWriter} cannot be told to end one with a run.
 */
public final class RecordFileWriter implements Closeable {
  /** Small enough that settling one run of a large import skips most of the file. */
  static final long ROW_GROUP_BYTES = 4L << 20;

  /**
   * A run of this many rows gets its row groups to itself, so that settling it reads nothing else.
   */
  private static final int ROWS_OF_A_RUN = 1024;

  private static final int MOST_ROWS = 32_768;

  /** A reader unpacks a page whole, and one row may have half a million chunk gaps. */
  private static final long MOST_GAPS = 4_000_000;

  private static final String GAPS = "chunk_gaps_us.list.element";

  /** Integers, and columns whose values rarely repeat; deltas store them in less time. */
  private static final List<String> WITHOUT_DICTIONARY =
      List.of(
          "id",
          "step",
          "attempt",
          "input_tokens",
          "output_tokens",
          "first_chunk_tokens",
          "version",
          "scheduled_at",
          "sent_at",
          "first_token_at",
          "ended_at",
          "sampled_at",
          "fingerprint",
          "joules_total",
          GAPS,
          "minute_wh.list.element",
          "gpu_minute_wh.list.element",
          "energy_wh.list.element");

  private final ParquetProperties properties = properties();
  private final List<Column> columns;
  private final MessageType schema;
  private final long groupBytes;
  private final ParquetFileWriter file;
  private @Nullable RowGroup group;

  public RecordFileWriter(OutputFile output, Class<?> row, long groupBytes) throws IOException {
    columns = Column.of(row);
    schema = ParquetSchema.of(columns);
    this.groupBytes = groupBytes;
    file =
        new ParquetFileWriter(
            output, schema, ParquetFileWriter.Mode.CREATE, groupBytes, 0, null, properties);
    file.start();
  }

  public void write(Record row) throws IOException {
    String run = row instanceof Request request ? request.run() : "";
    if (group != null && group.endsBefore(run)) {
      endGroup();
    }
    if (group == null) {
      group = new RowGroup();
    }
    group.add(row, run);
  }

  @Override
  public void close() throws IOException {
    endGroup();
    file.end(Map.of());
  }

  private void endGroup() throws IOException {
    if (group != null) {
      group.write();
      group = null;
    }
  }

  private static ParquetProperties properties() {
    ParquetProperties.Builder properties =
        ParquetProperties.builder()
            .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
            .withSizeStatisticsEnabled(false)
            // No query picks row groups by their least or greatest gap.
            .withStatisticsEnabled(GAPS, false)
            .withPageSize(128 << 10)
            .withPageValueCountThreshold(1 << 16)
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(256);
    WITHOUT_DICTIONARY.forEach(column -> properties.withDictionaryEncoding(column, false));
    return properties.build();
  }

  private final class RowGroup {
    private final ColumnChunkPageWriteStore pages =
        new ColumnChunkPageWriteStore(
            new ZstdCodecs(),
            schema,
            properties.getAllocator(),
            properties.getColumnIndexTruncateLength(),
            /* pageWriteChecksumEnabled= */ true);
    private final ColumnWriteStore values = properties.newColumnWriteStore(schema, pages);
    private final RecordShredder shredder = new RecordShredder(columns, schema, values);
    private long rows;
    private String run = "";
    private long rowsOfRun;
    private long gaps;

    boolean endsBefore(String next) {
      return (rowsOfRun >= ROWS_OF_A_RUN && !next.equals(run))
          || rows == MOST_ROWS
          || gaps >= MOST_GAPS
          || (rows % 64 == 0 && values.getBufferedSize() >= groupBytes);
    }

    void add(Record row, String ofRun) {
      shredder.write(row);
      rows++;
      if (row instanceof Request request && request.chunkGapsUs() != null) {
        gaps += request.chunkGapsUs().length;
      }
      rowsOfRun = ofRun.equals(run) ? rowsOfRun + 1 : 1;
      run = ofRun;
    }

    void write() throws IOException {
      file.startBlock(rows);
      values.flush();
      pages.flushToFileWriter(file);
      file.endBlock();
      values.close();
      pages.close();
    }
  }
}
