package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.ColumnVector;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the rows of one row group, for a record or for a struct that is never null in it.
 * Plain columns are decoded at once, and nested ones row by row.
 */
final class RowCursor {
  private final List<Column> columns;
  private final Constructor<?> constructor;
  private final @Nullable Object[] values;
  private final ColumnVector[] vectors;
  private final ColumnCursor[] cursors;
  private final RowCursor[] structs;
  private final int[] decoded;
  private boolean stepwise;
  private int row = -1;

  /** A column that the schema lacks reads as null. */
  RowCursor(
      Class<?> record,
      List<String> path,
      MessageType schema,
      PageReadStore pages,
      ColumnReadStoreImpl store,
      Map<List<String>, ColumnChunkMetaData> chunks)
      throws IOException {
    columns = Column.of(record);
    constructor = Column.constructorOf(record);
    values = new Object[columns.size()];
    vectors = new ColumnVector[columns.size()];
    cursors = new ColumnCursor[columns.size()];
    structs = new RowCursor[columns.size()];
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      List<String> own = new ArrayList<>(path);
      own.add(column.name());
      ColumnChunkMetaData chunk = chunks.get(own);
      if (!schema.containsField(own.get(0))) {
        continue;
      }
      if (column.kind() == Column.Kind.STRUCT) {
        structs[i] = new RowCursor(column.javaType(), own, schema, pages, store, chunks);
        stepwise = true;
      } else if (chunk != null && !isAbsent(column, chunk)) {
        String[] leaf = chunk.getPath().toArray();
        ColumnDescriptor stored = schema.getColumnDescription(leaf);
        Object constant =
            stored.getMaxRepetitionLevel() == 0 ? ConstantColumns.in(chunk).orElse(null) : null;
        if (constant != null) {
          values[i] =
              constant instanceof Binary text ? new StoredValues(column).of(text) : constant;
        } else if (path.isEmpty() && ChunkReader.reads(column, chunk)) {
          int rows = Math.toIntExact(pages.getRowCount());
          vectors[i] = ChunkReader.read(column, stored, pages.getPageReader(stored), rows);
        } else {
          ColumnReader mapValues =
              column.kind() == Column.Kind.MAP
                  ? store.getColumnReader(
                      schema.getColumnDescription(new String[] {leaf[0], leaf[1], "value"}))
                  : null;
          cursors[i] =
              new ColumnCursor(
                  column,
                  store.getColumnReader(stored),
                  mapValues,
                  chunk.getValueCount(),
                  path.size());
          stepwise = true;
        }
      }
    }
    decoded = IntStream.range(0, vectors.length).filter(i -> vectors[i] != null).toArray();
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
    return (column.children().isEmpty() || column.javaType() == int[].class)
        && ConstantColumns.isNullThroughout(chunk);
  }

  /** Gives a value to a column that it does not read. */
  void fix(String column, Object value) {
    values[columns.stream().map(Column::name).toList().indexOf(column)] = value;
  }

  /** Whether it still needs its pages, and can only move forward. */
  boolean isStepwise() {
    return stepwise;
  }

  /** Returns that row's first column. */
  @Nullable Object moveTo(int next) {
    for (; stepwise && row < next; row++) {
      for (int i = 0; i < cursors.length; i++) {
        if (cursors[i] != null) {
          values[i] = cursors[i].next();
        } else if (structs[i] != null) {
          structs[i].moveTo(row + 1);
        }
      }
    }
    row = next;
    return vectors[0] == null ? values[0] : vectors[0].get(row);
  }

  Object record() throws ReflectiveOperationException {
    for (int i : decoded) {
      values[i] = vectors[i].get(row);
    }
    for (int i = 0; stepwise && i < structs.length; i++) {
      if (structs[i] != null) {
        values[i] = structs[i].record();
      }
    }
    return constructor.newInstance(values);
  }
}
