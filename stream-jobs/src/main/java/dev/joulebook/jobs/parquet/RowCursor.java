package dev.joulebook.jobs.parquet;

import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.ColumnReader;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import java.util.stream.Stream;

import dev.joulebook.model.table.Column;
import org.apache.parquet.schema.MessageType;

/** Steps through the rows of one row group, for a record or for a struct that is never null in it. */
final class RowCursor {
  private final Constructor<?> constructor;
  private final @Nullable Object[] values;
  private final ColumnCursor[] cursors;
  private final RowCursor[] structs;

  /** A column that the schema lacks reads as null. */
  RowCursor(Class<?> record, List<String> path, MessageType schema, ColumnReadStoreImpl store, Map<List<String>, ColumnChunkMetaData> chunks) {
    List<Column> columns = Column.of(record);
    constructor = Column.constructorOf(record);
    values = new Object[columns.size()];
    cursors = new ColumnCursor[columns.size()];
    structs = new RowCursor[columns.size()];
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      List<String> own = Stream.concat(path.stream(), Stream.of(column.name())).toList();
      if (!schema.containsField(own.get(0))) {
        continue;
      }
      ColumnChunkMetaData chunk = chunks.get(own);
      if (column.kind() == Column.Kind.STRUCT) {
        structs[i] = new RowCursor(column.javaType(), own, schema, store, chunks);
      } else if (chunk != null && !isAbsent(column, chunk)) {
        String[] leaf = chunk.getPath().toArray();
        ColumnDescriptor stored = schema.getColumnDescription(leaf);
        ColumnReader mapValues =
            column.kind() == Column.Kind.MAP
                ? store.getColumnReader(schema.getColumnDescription(new String[] {leaf[0], leaf[1], "value"}))
                : null;
        ColumnCursor cursor = new ColumnCursor(column, store.getColumnReader(stored), mapValues, chunk.getValueCount(), path.size());
        if (stored.getMaxRepetitionLevel() == 0 && ConstantColumns.in(chunk).isPresent()) {
          values[i] = cursor.next();
        } else {
          cursors[i] = cursor;
        }
      }
    }
  }

  /** Under each path, the first chunk within it: a list's elements, or a map's keys. */
  static Map<List<String>, ColumnChunkMetaData> chunksOf(BlockMetaData group) {
    Map<List<String>, ColumnChunkMetaData> chunks = new HashMap<>();
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      List<String> path = List.of(chunk.getPath().toArray());
      for (int length = 1; length <= path.size(); length++) {
        chunks.putIfAbsent(path.subList(0, length), chunk);
      }
    }
    return chunks;
  }

  /** Statistics count an empty list or map as a null, and so cannot tell for those. */
  private static boolean isAbsent(Column column, ColumnChunkMetaData chunk) {
    return (column.children().isEmpty() || column.javaType() == int[].class) && ConstantColumns.isNullThroughout(chunk);
  }

  /** Moves to the next row, and returns its first column. */
  @Nullable Object next() {
    for (int i = 0; i < cursors.length; i++) {
      if (cursors[i] != null) {
        values[i] = cursors[i].next();
      } else if (structs[i] != null) {
        structs[i].next();
      }
    }
    return values[0];
  }

  Object record() throws ReflectiveOperationException {
    for (int i = 0; i < structs.length; i++) {
      if (structs[i] != null) {
        values[i] = structs[i].record();
      }
    }
    return constructor.newInstance(values);
  }
}
