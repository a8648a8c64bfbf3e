package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes {@link ShreddedRow}s as a Parquet file. */
final class ShreddedRowWriter implements ShreddedRow.Sink, Closeable {
  private final List<ColumnDescriptor> leaves;
  private final RowGroupWriter file;
  private RowGroupWriter.@Nullable Group group;
  private List<ColumnWriter> columns = List.of();
  private long rows;

  ShreddedRowWriter(OutputFile output, Table table) throws IOException {
    MessageType schema = ParquetSchema.of(table.columns());
    leaves = schema.getColumns();
    file = new RowGroupWriter(output, schema, RowGroupWriter.ROW_GROUP_BYTES);
  }

  long rows() {
    return rows;
  }

  @Override
  public void accept(ShreddedRow row) throws IOException {
    if (group == null) {
      group = file.startGroup();
      columns = leaves.stream().map(group.values()::getColumnWriter).toList();
    }
    ByteBuffer cells = ByteBuffer.wrap(row.cells());
    int entries = 0;
    for (int i = 0; i < leaves.size(); i++) {
      entries += writeCell(leaves.get(i), cells, columns.get(i));
    }
    group.values().endRecord();
    group.count(entries - leaves.size());
    rows++;
    if (group.isFull()) {
      group.end();
      group = null;
    }
  }

  private static int writeCell(ColumnDescriptor leaf, ByteBuffer cells, ColumnWriter column) {
    int entries = leaf.getMaxRepetitionLevel() > 0 ? cells.getInt() : 1;
    int levels = cells.position();
    cells.position(levels + 2 * entries);
    for (int i = 0; i < entries; i++) {
      int repetition = cells.get(levels + 2 * i);
      int definition = cells.get(levels + 2 * i + 1);
      if (definition < leaf.getMaxDefinitionLevel()) {
        column.writeNull(repetition, definition);
        continue;
      }
      switch (leaf.getPrimitiveType().getPrimitiveTypeName()) {
        case BOOLEAN -> column.write(cells.get() != 0, repetition, definition);
        case INT32 -> column.write(cells.getInt(), repetition, definition);
        case INT64 -> column.write(cells.getLong(), repetition, definition);
        case DOUBLE -> column.write(cells.getDouble(), repetition, definition);
        default -> {
          // A copy, or a dictionary's entry would keep its whole row in memory.
          byte[] text = new byte[cells.getInt()];
          cells.get(text);
          column.write(Binary.fromConstantByteArray(text), repetition, definition);
        }
      }
    }
    return entries;
  }

  @Override
  public void close() throws IOException {
    if (group != null) {
      group.end();
    }
    file.close();
  }
}
