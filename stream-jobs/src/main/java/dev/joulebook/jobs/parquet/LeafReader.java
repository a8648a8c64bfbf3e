package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Reads one leaf column of a row group a row at a time, into the cells of a {@link ShreddedRow}.
 */
final class LeafReader {
  private final ColumnReader column;
  private final ColumnDescriptor leaf;
  private final DataOutputSerializer levels = new DataOutputSerializer(2);
  private final DataOutputSerializer values = new DataOutputSerializer(8);

  LeafReader(ColumnReader column) {
    this.column = column;
    leaf = column.getDescriptor();
  }

  void nextRow() throws IOException {
    levels.clear();
    values.clear();
    do {
      levels.writeByte(column.getCurrentRepetitionLevel());
      levels.writeByte(column.getCurrentDefinitionLevel());
      if (column.getCurrentDefinitionLevel() == leaf.getMaxDefinitionLevel()) {
        copyValue();
      }
      column.consume();
    } while (column.getCurrentRepetitionLevel() > 0);
  }

  private void copyValue() throws IOException {
    switch (leaf.getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> values.writeBoolean(column.getBoolean());
      case INT32 -> values.writeInt(column.getInteger());
      case INT64 -> values.writeLong(column.getLong());
      case DOUBLE -> values.writeDouble(column.getDouble());
      default -> {
        Binary text = column.getBinary();
        values.writeInt(text.length());
        text.writeTo(values);
      }
    }
  }

  void writeCell(DataOutputSerializer row) throws IOException {
    if (leaf.getMaxRepetitionLevel() > 0) {
      row.writeInt(levels.length() / 2);
    }
    row.write(levels.getSharedBuffer(), 0, levels.length());
    row.write(values.getSharedBuffer(), 0, values.length());
  }

  /**
   * Writes the cell of a column that the file lacks: a null for each time that the group occurs
   * which it shares with this leaf. The levels are the greatest of that group.
   */
  void writeNulls(ColumnDescriptor absent, int repetition, int definition, DataOutputSerializer row)
      throws IOException {
    byte[] own = levels.getSharedBuffer();
    int countAt = row.length();
    if (absent.getMaxRepetitionLevel() > 0) {
      row.writeInt(0);
    }
    int entries = 0;
    for (int at = 0; at < levels.length(); at += 2) {
      if (own[at] <= repetition) {
        row.writeByte(own[at]);
        row.writeByte(Math.min(own[at + 1], definition));
        entries++;
      }
    }
    if (absent.getMaxRepetitionLevel() > 0) {
      ByteBuffer.wrap(row.getSharedBuffer()).putInt(countAt, entries);
    }
  }

  /** For a column of text or of times. Both are laid out so that their bytes sort as they do. */
  void writeKey(DataOutputSerializer key) throws IOException {
    int skipped =
        leaf.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY
            ? Integer.BYTES
            : 0;
    key.write(values.getSharedBuffer(), skipped, Math.max(0, values.length() - skipped));
    key.writeByte(0);
  }
}
