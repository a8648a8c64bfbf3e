package dev.joulebook.jobs.parquet;

import dev.joulebook.model.event.EventColumns;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.MessageType;

/**
 * Writes a Parquet file whose row groups end where the caller says, which {@code ParquetWriter}
 * cannot be told.
 */
final class RowGroupWriter implements Closeable {
  /** Small enough that settling one run of a large import skips most of the file. */
  static final long ROW_GROUP_BYTES = 4L << 20;

  static final int MOST_ROWS = 32_768;

  /** A reader unpacks a page whole, and one row may have half a million chunk gaps. */
  private static final long MOST_LIST_VALUES = 4_000_000;

  private static final String GAPS = "chunk_gaps_us.list.element";

  private static final String PACKED_SUMS = "packed";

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
          "valid_from",
          "valid_to",
          "fingerprint",
          "joules_total",
          GAPS,
          "minute_wh.list.element",
          "electricity.billed_kwh",
          "electricity.energy_cost",
          "electricity.co2e_kg",
          "electricity.estimated_wh",
          "electricity.accelerator_wh",
          "electricity.facility_wh",
          "gpu_minute_wh.list.element",
          "energy_wh.list.element",
          PACKED_SUMS,
          "latencies.ttft.values_ms.list.element",
          "latencies.tpot.values_ms.list.element",
          "latencies.e2e.values_ms.list.element",
          "latencies.queue.values_ms.list.element",
          "latencies.task.values_ms.list.element");

  private final ParquetProperties properties = properties();
  private final MessageType schema;
  private final long groupBytes;
  private final ParquetFileWriter file;

  RowGroupWriter(OutputFile output, MessageType schema, long groupBytes) throws IOException {
    this.schema = schema;
    this.groupBytes = groupBytes;
    file =
        new ParquetFileWriter(
            output, schema, ParquetFileWriter.Mode.CREATE, groupBytes, 0, null, properties);
    file.start();
  }

  /** End each group before starting the next. */
  Group startGroup() {
    return new Group();
  }

  /** Writes a whole group. */
  void write(EventColumns rows) throws IOException {
    ZstdCodecs codecs = new ZstdCodecs();
    try (ColumnChunkPageWriteStore pages = pages(codecs)) {
      List<ColumnDescriptor> leaves = schema.getColumns();
      for (int i = 0; i < leaves.size(); i++) {
        ChunkWriter.write(rows.vector(i), leaves.get(i), pages.getPageWriter(leaves.get(i)));
      }
      store(pages, rows.size());
    } finally {
      codecs.release();
    }
  }

  private ColumnChunkPageWriteStore pages(ZstdCodecs codecs) {
    return new ColumnChunkPageWriteStore(
        codecs,
        schema,
        properties.getAllocator(),
        properties.getColumnIndexTruncateLength(),
        /* pageWriteChecksumEnabled= */ true);
  }

  private void store(ColumnChunkPageWriteStore pages, long rows) throws IOException {
    file.startBlock(rows);
    pages.flushToFileWriter(file);
    file.endBlock();
  }

  @Override
  public void close() throws IOException {
    file.end(Map.of());
  }

  private static ParquetProperties properties() {
    ParquetProperties.Builder properties =
        ParquetProperties.builder()
            .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
            .withSizeStatisticsEnabled(false)
            .withStatisticsEnabled(GAPS, false)
            .withStatisticsEnabled(PACKED_SUMS, false)
            .withPageSize(128 << 10)
            .withPageValueCountThreshold(1 << 16)
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(256);
    WITHOUT_DICTIONARY.forEach(column -> properties.withDictionaryEncoding(column, false));
    return properties.build();
  }

  /** A row group in memory. */
  final class Group {
    // Packed sums are dense already.
    private final ZstdCodecs codecs =
        new ZstdCodecs(
            schema.containsField(PACKED_SUMS) ? ZstdCodecs.QUICK_LEVEL : ZstdCodecs.USUAL_LEVEL);
    private final ColumnChunkPageWriteStore pages = pages(codecs);
    private final ColumnWriteStore values = properties.newColumnWriteStore(schema, pages);
    private long rows;
    private long listValues;

    ColumnWriteStore values() {
      return values;
    }

    /** Call it for each row that was written to {@link #values}. */
    void count(int listValuesOfRow) {
      rows++;
      listValues += listValuesOfRow;
    }

    boolean isFull() {
      return rows == MOST_ROWS
          || listValues >= MOST_LIST_VALUES
          || (rows % 64 == 0 && values.getBufferedSize() >= groupBytes);
    }

    void end() throws IOException {
      values.flush();
      store(pages, rows);
      values.close();
      pages.close();
      codecs.release();
    }
  }
}
