package dev.joulebook.jobs.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.Words;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.impl.ColumnWriteStoreV2;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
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
    private final ColumnWriteStore scalars;
    private final Cell[] cells = new Cell[columns.size()];
    private final List<IntListPages> lists = new ArrayList<>();
    private long rows;
    private String run = "";
    private long rowsOfRun;

    Group() {
      scalars =
          new ColumnWriteStoreV2(
              new MessageType(
                  schema.getName(), schema.getFields().stream().filter(Type::isPrimitive).toList()),
              pages,
              properties);
      for (int i = 0; i < cells.length; i++) {
        ColumnDescriptor stored = schema.getColumns().get(i);
        if (columns.get(i).kind() == Column.Kind.LIST) {
          IntListPages list = new IntListPages(stored, pages.getPageWriter(stored));
          lists.add(list);
          cells[i] = value -> list.add((int[]) value);
        } else {
          cells[i] = new Scalar(scalars.getColumnWriter(stored));
        }
      }
    }

    boolean endsBefore(String next) {
      return (rowsOfRun >= ROWS_OF_A_RUN && !next.equals(run))
          || rows == MOST_ROWS
          || (rows % 64 == 0
              && scalars.getBufferedSize() + lists.stream().mapToLong(IntListPages::bytes).sum()
                  >= groupBytes);
    }

    void add(Record row, String ofRun) throws IOException {
      for (int i = 0; i < cells.length; i++) {
        cells[i].put(columns.get(i).valueIn(row));
      }
      scalars.endRecord();
      rows++;
      rowsOfRun = ofRun.equals(run) ? rowsOfRun + 1 : 1;
      run = ofRun;
    }

    void write() throws IOException {
      file.startBlock(rows);
      scalars.flush();
      for (IntListPages list : lists) {
        list.flush();
      }
      pages.flushToFileWriter(file);
      file.endBlock();
      scalars.close();
      pages.close();
    }
  }

  @FunctionalInterface
  private interface Cell {
    void put(@Nullable Object value) throws IOException;
  }

  private static final class Scalar implements Cell {
    private final ColumnWriter writer;
    private @Nullable Object lastText;
    private Binary lastBytes = Binary.EMPTY;

    Scalar(ColumnWriter writer) {
      this.writer = writer;
    }

    @Override
    public void put(@Nullable Object value) {
      if (value == null) {
        writer.writeNull(0, 0);
      } else if (value instanceof Long number) {
        writer.write(number.longValue(), 0, 1);
      } else if (value instanceof Integer number) {
        writer.write(number.intValue(), 0, 1);
      } else if (value instanceof Double number) {
        writer.write(number.doubleValue(), 0, 1);
      } else if (value instanceof Boolean truth) {
        writer.write(truth.booleanValue(), 0, 1);
      } else {
        if (!value.equals(lastText)) {
          lastText = value;
          lastBytes =
              Binary.fromConstantByteArray(
                  (value instanceof Enum<?> constant ? Words.label(constant) : (String) value)
                      .getBytes(UTF_8));
        }
        writer.write(lastBytes, 0, 1);
      }
    }
  }
}
