package dev.joulebook.jobs.parquet;

import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes requests or readings straight into their columns, which is several times faster than
 * record by record.
 */
final class FlatFileWriter implements Closeable {
  /**
   * A run of this many rows gets its row groups to itself, so that settling it reads nothing else.
   */
  private static final int ROWS_OF_A_RUN = 1024;

  private static final int MOST_ROWS = 32_768;

  private final List<Column> columns;
  private final MessageType schema;
  private final ParquetProperties properties;
  private final long groupBytes;
  private final ParquetFileWriter file;
  private @Nullable Group group;

  FlatFileWriter(OutputFile output, Class<?> row, ParquetProperties properties, long groupBytes)
      throws IOException {
    columns = Column.of(row);
    schema = RecordWriteSupport.schema(columns);
    this.properties = properties;
    this.groupBytes = groupBytes;
    file =
        new ParquetFileWriter(
            output, schema, ParquetFileWriter.Mode.CREATE, groupBytes, 0, null, properties);
    file.start();
  }

  static boolean takes(Record row) {
    return row instanceof Request || row instanceof PowerSample;
  }

  void write(Record row) throws IOException {
    String run = row instanceof Request request ? request.run() : "";
    if (group != null && group.endsBefore(run)) {
      endGroup();
    }
    if (group == null) {
      group = new Group();
    }
    group.add(row, run);
  }

  @Override
  public void close() throws IOException {
    endGroup();
    file.end(Map.of(IntListPages.MARK, "1"));
  }

  private void endGroup() throws IOException {
    if (group != null) {
      group.write();
      group = null;
    }
  }

  private final class Group {
    private final ColumnChunkPageWriteStore pages =
        new ColumnChunkPageWriteStore(
            new ZstdCodecs(),
            schema,
            HeapByteBufferAllocator.getInstance(),
            properties.getColumnIndexTruncateLength(),
            true);
    private final ColumnPages[] cells = new ColumnPages[columns.size()];
    private long rows;
    private String run = "";
    private long rowsOfRun;

    Group() {
      List<ColumnDescriptor> stored = schema.getColumns();
      for (int i = 0; i < cells.length; i++) {
        cells[i] =
            columns.get(i).kind() == Column.Kind.LIST
                ? new IntListPages(stored.get(i), pages.getPageWriter(stored.get(i)))
                : new ScalarPages(stored.get(i), pages, properties);
      }
    }

    boolean endsBefore(String next) {
      return (rowsOfRun >= ROWS_OF_A_RUN && !next.equals(run))
          || rows == MOST_ROWS
          || (rows % 64 == 0
              && Arrays.stream(cells).mapToLong(ColumnPages::bytes).sum() >= groupBytes);
    }

    void add(Record row, String ofRun) throws IOException {
      for (int i = 0; i < cells.length; i++) {
        cells[i].add(columns.get(i).valueIn(row));
      }
      rows++;
      rowsOfRun = ofRun.equals(run) ? rowsOfRun + 1 : 1;
      run = ofRun;
    }

    void write() throws IOException {
      file.startBlock(rows);
      for (ColumnPages cell : cells) {
        cell.finish();
      }
      pages.flushToFileWriter(file);
      file.endBlock();
      pages.close();
    }
  }
}
