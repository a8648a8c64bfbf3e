package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.RecordValues;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Hands each value of a record to its column's writer, with the levels of {@link ParquetSchema}.
 * Parquet's {@code RecordConsumer} does the same, but takes five calls for every chunk gap.
 */
final class RecordShredder {
  private final ColumnWriteStore store;
  private final RecordValues values;
  private final Field[] fields;

  RecordShredder(Class<?> row, MessageType schema, ColumnWriteStore store) {
    values = RecordValues.of(row);
    this.store = store;
    fields =
        fields(
            Column.of(row), schema.getColumns().stream().map(store::getColumnWriter).iterator(), 0);
  }

  void write(Record row) {
    writeAll(fields, values.in(row), 0, 0);
    store.endRecord();
  }

  private static void writeAll(
      Field[] fields, @Nullable Object[] values, int repetition, int definition) {
    for (int i = 0; i < fields.length; i++) {
      fields[i].write(values[i], repetition, definition);
    }
  }

  private static Field[] fields(List<Column> columns, Iterator<ColumnWriter> writers, int depth) {
    Field[] fields = new Field[columns.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = new Field(columns.get(i), writers, depth);
    }
    return fields;
  }

  private static final class Field {
    private final Column column;
    private final Field[] children;

    /** Its own writer, or those of all the values within it. */
    private final ColumnWriter[] leaves;

    /** How many lists and maps hold its values, itself included. */
    private final int depth;

    private Object lastText = "";
    private Binary lastBytes = Binary.EMPTY;

    Field(Column column, Iterator<ColumnWriter> writers, int parentDepth) {
      this.column = column;
      depth =
          parentDepth
              + (column.kind() == Column.Kind.LIST || column.kind() == Column.Kind.MAP ? 1 : 0);
      children = fields(column.children(), writers, depth);
      leaves =
          children.length == 0
              ? new ColumnWriter[] {writers.next()}
              : Arrays.stream(children)
                  .flatMap(child -> Arrays.stream(child.leaves))
                  .toArray(ColumnWriter[]::new);
    }

    void write(@Nullable Object value, int repetition, int parentDefinition) {
      if (value == null) {
        writeNulls(repetition, parentDefinition);
        return;
      }
      int definition = parentDefinition + 1;
      ColumnWriter writer = leaves[0];
      switch (column.kind()) {
        case TEXT -> writer.write(utf8(value), repetition, definition);
        case BOOLEAN -> writer.write((boolean) value, repetition, definition);
        case INT -> writer.write((int) value, repetition, definition);
        case LONG, TIME -> writer.write((long) value, repetition, definition);
        case DOUBLE -> writer.write((double) value, repetition, definition);
        case BYTES ->
            writer.write(Binary.fromConstantByteArray((byte[]) value), repetition, definition);
        case STRUCT ->
            writeAll(
                children, RecordValues.of(column.javaType()).in(value), repetition, definition);
        case LIST -> writeList(value, repetition, definition);
        case MAP -> writeMap((Map<?, ?>) value, repetition, definition);
      }
    }

    private void writeList(Object list, int repetition, int definition) {
      if (list instanceof int[] numbers && numbers.length > 0) {
        ColumnWriter writer = leaves[0];
        for (int i = 0; i < numbers.length; i++) {
          writer.write(numbers[i], i == 0 ? repetition : depth, definition + 2);
        }
      } else if (list instanceof List<?> elements && !elements.isEmpty()) {
        for (int i = 0; i < elements.size(); i++) {
          children[0].write(elements.get(i), i == 0 ? repetition : depth, definition + 1);
        }
      } else {
        writeNulls(repetition, definition);
      }
    }

    private void writeMap(Map<?, ?> map, int repetition, int definition) {
      if (map.isEmpty()) {
        writeNulls(repetition, definition);
      }
      int level = repetition;
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        // A key is required, and so has no level of its own.
        children[0].write(entry.getKey(), level, definition);
        children[1].write(entry.getValue(), level, definition + 1);
        level = depth;
      }
    }

    private void writeNulls(int repetition, int definition) {
      for (ColumnWriter leaf : leaves) {
        leaf.writeNull(repetition, definition);
      }
    }

    /** Most rows repeat the text of the one before. */
    private Binary utf8(Object text) {
      if (!text.equals(lastText)) {
        lastText = text;
        lastBytes = StoredValues.utf8(text);
      }
      return lastBytes;
    }
  }
}
