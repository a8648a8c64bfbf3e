package dev.joulebook.model.event;

import dev.joulebook.model.table.Column;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.AvroTypeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The Avro types of an event's fields, each in a union with null. A batch may use no others, so no
 * schema can make its reader recurse or loop without using up bytes. Avro's generic reader would
 * allow that, and would box every chunk gap.
 */
enum AvroType {
  STRING(SchemaBuilder.nullable().stringType()),
  BOOLEAN(SchemaBuilder.nullable().booleanType()),
  INT(SchemaBuilder.nullable().intType()),
  LONG(SchemaBuilder.nullable().longType()),
  DOUBLE(SchemaBuilder.nullable().doubleType()),
  /** Or, where all fit, bytes that hold each as a little-endian uint16: smaller, and quicker. */
  INT_ARRAY(
      SchemaBuilder.unionOf()
          .array()
          .items()
          .intType()
          .and()
          .nullType()
          .and()
          .bytesType()
          .endUnion()),
  STRING_ARRAY(SchemaBuilder.nullable().array().items().stringType()),
  STRING_MAP(SchemaBuilder.nullable().map().values().stringType());

  static final int VALUE_BRANCH = 0;
  static final int NULL_BRANCH = 1;
  private static final int UINT16_BRANCH = 2;

  @SuppressWarnings("ImmutableEnumChecker") // Nothing adds a property to it.
  private final Schema schema;

  AvroType(Schema schema) {
    this.schema = schema;
  }

  static AvroType of(Column column) {
    return switch (column.kind()) {
      case TEXT -> STRING;
      case BOOLEAN -> BOOLEAN;
      case INT -> INT;
      case LONG, TIME -> LONG;
      case DOUBLE -> DOUBLE;
      case LIST -> column.javaType() == int[].class ? INT_ARRAY : STRING_ARRAY;
      case MAP -> STRING_MAP;
      case STRUCT, BYTES ->
          throw new IllegalArgumentException("no event has a field like " + column.name());
    };
  }

  static AvroType of(Schema schema) {
    return Arrays.stream(values())
        .filter(type -> type.schema.equals(schema))
        .findFirst()
        .orElseThrow(() -> new AvroTypeException("not the type of a field"));
  }

  Schema schema() {
    return schema;
  }

  void write(@Nullable Object value, Encoder out) throws IOException {
    if (value == null) {
      out.writeIndex(NULL_BRANCH);
      return;
    } else if (value instanceof int[] numbers && fitUint16(numbers)) {
      out.writeIndex(UINT16_BRANCH);
      out.writeBytes(toUint16(numbers));
      return;
    }
    out.writeIndex(VALUE_BRANCH);
    switch (this) {
      case STRING -> out.writeString(value.toString());
      case BOOLEAN -> out.writeBoolean((boolean) value);
      case INT -> out.writeInt((int) value);
      case LONG -> out.writeLong((long) value);
      case DOUBLE -> out.writeDouble((double) value);
      case INT_ARRAY -> writeInts((int[]) value, out);
      case STRING_ARRAY -> writeStrings((List<?>) value, out);
      case STRING_MAP -> writeMap((Map<?, ?>) value, out);
    }
  }

  @Nullable Object read(BinaryDecoder in) throws IOException {
    int branch = Objects.checkIndex(in.readIndex(), this == INT_ARRAY ? 3 : 2);
    if (branch == NULL_BRANCH) {
      return null;
    } else if (branch == UINT16_BRANCH) {
      return fromUint16(in.readBytes(null));
    }
    return switch (this) {
      case STRING -> in.readString();
      case BOOLEAN -> in.readBoolean();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case DOUBLE -> in.readDouble();
      case INT_ARRAY -> readInts(in);
      case STRING_ARRAY -> readStrings(in);
      case STRING_MAP -> readMap(in);
    };
  }

  private static boolean fitUint16(int[] numbers) {
    int bits = 0;
    for (int number : numbers) {
      bits |= number;
    }
    return bits >>> Character.SIZE == 0;
  }

  private static byte[] toUint16(int[] numbers) {
    byte[] bytes = new byte[numbers.length * Character.BYTES];
    for (int i = 0; i < numbers.length; i++) {
      bytes[2 * i] = (byte) numbers[i];
      bytes[2 * i + 1] = (byte) (numbers[i] >>> 8);
    }
    return bytes;
  }

  private static int[] fromUint16(ByteBuffer packed) {
    byte[] bytes = packed.array();
    int[] numbers = new int[packed.remaining() / Character.BYTES];
    for (int i = 0, at = packed.arrayOffset(); i < numbers.length; i++, at += 2) {
      numbers[i] = (bytes[at] & 0xff) | (bytes[at + 1] & 0xff) << 8;
    }
    return numbers;
  }

  private static void writeInts(int[] numbers, Encoder out) throws IOException {
    out.writeArrayStart();
    out.setItemCount(numbers.length);
    for (int number : numbers) {
      out.startItem();
      out.writeInt(number);
    }
    out.writeArrayEnd();
  }

  private static void writeStrings(List<?> texts, Encoder out) throws IOException {
    out.writeArrayStart();
    out.setItemCount(texts.size());
    for (Object text : texts) {
      out.startItem();
      out.writeString((String) text);
    }
    out.writeArrayEnd();
  }

  private static void writeMap(Map<?, ?> map, Encoder out) throws IOException {
    out.writeMapStart();
    out.setItemCount(map.size());
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      out.startItem();
      out.writeString((String) entry.getKey());
      out.writeString((String) entry.getValue());
    }
    out.writeMapEnd();
  }

  private static int[] readInts(BinaryDecoder in) throws IOException {
    int[] numbers = {};
    int size = 0;
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      if (block > in.remainingBytes()) {
        throw new EOFException();
      }
      int end = size + (int) block;
      if (end > numbers.length) {
        numbers = Arrays.copyOf(numbers, Math.max(end, 2 * size));
      }
      while (size < end) {
        numbers[size++] = in.readInt();
      }
    }
    return size == numbers.length ? numbers : Arrays.copyOf(numbers, size);
  }

  private static List<String> readStrings(BinaryDecoder in) throws IOException {
    List<String> texts = new ArrayList<>();
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      for (long i = 0; i < block; i++) {
        texts.add(in.readString());
      }
    }
    return texts;
  }

  private static Map<String, String> readMap(BinaryDecoder in) throws IOException {
    Map<String, String> map = new HashMap<>();
    for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
      for (long i = 0; i < block; i++) {
        map.put(in.readString(), in.readString());
      }
    }
    return map;
  }
}
