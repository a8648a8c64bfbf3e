package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Turns what Parquet's reader of one column gives into a record's values, a row at a time. */
final class ColumnCursor {
  private final Column column;
  private final ColumnReader reader;
  private final @Nullable ColumnReader mapValues;
  private final int defined;
  private final int depth;
  private final StoredValues stored;
  private @Nullable Binary lastBytes;
  private Object lastText = "";
  private long remaining;
  private int[] list = new int[64];

  /**
   * @param mapValues for a map, whose keys {@code reader} gives
   * @param depth how many structs hold the column
   */
  ColumnCursor(
      Column column,
      ColumnReader reader,
      @Nullable ColumnReader mapValues,
      long values,
      int depth) {
    this.depth = depth;
    this.column = column;
    this.reader = reader;
    this.mapValues = mapValues;
    defined = reader.getDescriptor().getMaxDefinitionLevel();
    remaining = values;
    stored = new StoredValues(column);
  }

  @Nullable Object next() {
    if (column.javaType() == List.class || mapValues != null) {
      return elements();
    } else if (reader.getCurrentDefinitionLevel() < defined) {
      advance();
      return null;
    } else if (column.kind() == Column.Kind.LIST) {
      return integers();
    }
    Object value = scalar(column.kind());
    advance();
    return value;
  }

  private Object scalar(Column.Kind kind) {
    return switch (kind) {
      case TEXT -> text();
      case BOOLEAN -> reader.getBoolean();
      case INT -> reader.getInteger();
      case LONG, TIME -> reader.getLong();
      case DOUBLE -> reader.getDouble();
      case BYTES -> reader.getBinary().getBytes();
      case STRUCT, LIST, MAP ->
          throw new IllegalArgumentException("only lists of plain values are read back");
    };
  }

  /** A list of plain values, or a map of text. */
  private @Nullable Object elements() {
    boolean isNull = reader.getCurrentDefinitionLevel() <= depth;
    if (mapValues == null && reader.getCurrentDefinitionLevel() <= depth + 1) {
      advance();
      return isNull ? null : List.of();
    }
    List<Object> elements = new ArrayList<>();
    Map<Object, String> entries = new TreeMap<>();
    do {
      if (reader.getCurrentDefinitionLevel() == defined) {
        if (mapValues == null) {
          elements.add(scalar(column.children().get(0).kind()));
        } else {
          entries.put(text(), mapValues.getBinary().toStringUsingUTF8());
        }
      }
      advance();
      if (mapValues != null) {
        mapValues.consume();
      }
    } while (remaining > 0 && reader.getCurrentRepetitionLevel() > 0);
    return isNull ? null : mapValues == null ? elements : entries;
  }

  private Object text() {
    Binary bytes = reader.getBinary();
    if (!isSame(bytes)) {
      lastBytes = bytes;
      lastText = stored.of(bytes);
    }
    return lastText;
  }

  @SuppressWarnings(
      "ReferenceEquality") // A dictionary gives one object for each value; any other is just
  // decoded again.
  private boolean isSame(Binary bytes) {
    return bytes == lastBytes;
  }

  private int[] integers() {
    int size = 0;
    do {
      if (size == list.length) {
        list = Arrays.copyOf(list, size * 2);
      }
      list[size++] = reader.getInteger();
      advance();
    } while (remaining > 0 && reader.getCurrentRepetitionLevel() > 0);
    return Arrays.copyOf(list, size);
  }

  private void advance() {
    remaining--;
    reader.consume();
  }
}
