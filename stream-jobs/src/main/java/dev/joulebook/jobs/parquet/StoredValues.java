package dev.joulebook.jobs.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Words;
import dev.joulebook.model.table.Column;
import java.util.HashMap;
import java.util.Map;
import org.apache.parquet.io.api.Binary;

/**
 * Turns the bytes that a column stores into its record's text, enum constant or bytes, and back.
 */
final class StoredValues {
  private final boolean raw;
  private final Map<String, Object> constants = new HashMap<>();

  StoredValues(Column column) {
    raw = column.kind() == Column.Kind.BYTES;
    if (column.javaType().isEnum()) {
      for (Object constant : column.javaType().getEnumConstants()) {
        constants.put(Words.label((Enum<?>) constant), constant);
      }
    }
  }

  /** Of a text or an enum constant. */
  static Binary utf8(Object text) {
    String label = text instanceof Enum<?> constant ? Words.label(constant) : (String) text;
    return Binary.fromConstantByteArray(label.getBytes(UTF_8));
  }

  Object of(Binary bytes) {
    if (raw) {
      return bytes.getBytes();
    }
    String text = bytes.toStringUsingUTF8();
    return constants.isEmpty() ? text : requireNonNull(constants.get(text), text);
  }
}
