package dev.joulebook.model.event;

import static dev.joulebook.model.event.AvroType.NULL_BRANCH;
import static dev.joulebook.model.event.AvroType.VALUE_BRANCH;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.ColumnVector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.AvroTypeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Encoder;

/**
 * {@link EventColumns} as one Avro record: the number of rows, and then a field for each column.
 *
 * <p>A column of times is bytes: a little-endian int64 for each row, in which the least stands for
 * null, or none if all are null. Any other is an array with an item for each row, or with one for
 * all. An item of text may instead be an int, the place of one of the first 512 strings of its
 * block.
 */
final class AvroColumns {
  /** Tells such a record from that of one event. */
  static final String NAMESPACE = "columns";

  /** Its two times. A message that claims more rows than that allows is damaged. */
  static final int LEAST_BYTES_A_ROW = 2 * Long.BYTES;

  private static final String ROWS = "rows";
  private static final long NO_TIME = Long.MIN_VALUE;
  private static final int EARLIER_BRANCH = 2;

  /** A column with more is one of ids, and is not searched for repeats any further. */
  private static final int MOST_REMEMBERED = 512;

  private static final List<Column.Kind> KINDS =
      List.of(
          Column.Kind.TEXT,
          Column.Kind.BOOLEAN,
          Column.Kind.INT,
          Column.Kind.DOUBLE,
          Column.Kind.TIME,
          Column.Kind.LIST);

  /** Its position is negative if this release has no such column. */
  private record Sent(Column.Kind kind, int position) {}

  private final Class<? extends Event> type;
  private final List<Sent> sent = new ArrayList<>();

  /** Reads records of a writer's schema. */
  AvroColumns(Schema written) {
    type =
        switch (written.getName()) {
          case "request" -> Request.class;
          case "call" -> Call.class;
          default -> throw new AvroTypeException("not a type that comes in columns");
        };
    List<Schema.Field> fields = written.getFields();
    if (!fields.get(0).name().equals(ROWS) || fields.get(0).schema().getType() != Schema.Type.INT) {
      throw new AvroTypeException("the number of rows is not first");
    }
    for (Schema.Field field : fields.subList(1, fields.size())) {
      Column.Kind kind =
          KINDS.stream()
              .filter(each -> schema(each).equals(field.schema()))
              .findFirst()
              .orElseThrow();
      int position = EventSchema.of(type).positionOf(field.name());
      if (position >= 0 && Column.of(type).get(position).kind() != kind) {
        throw new AvroTypeException("not the type of " + field.name());
      }
      sent.add(new Sent(kind, position));
    }
  }

  static Schema schema(EventSchema events) {
    List<Schema.Field> fields = new ArrayList<>();
    fields.add(new Schema.Field(ROWS, Schema.create(Schema.Type.INT)));
    events
        .columns()
        .forEach(each -> fields.add(new Schema.Field(each.name(), schema(each.kind()))));
    return Schema.createRecord(events.type(), null, NAMESPACE, false, fields);
  }

  private static Schema schema(Column.Kind kind) {
    return switch (kind) {
      case TIME -> Schema.create(Schema.Type.BYTES);
      case TEXT ->
          Schema.createArray(
              SchemaBuilder.unionOf().stringType().and().nullType().and().intType().endUnion());
      default -> Schema.createArray(item(kind).schema());
    };
  }

  private static AvroType item(Column.Kind kind) {
    return switch (kind) {
      case BOOLEAN -> AvroType.BOOLEAN;
      case INT -> AvroType.INT;
      case DOUBLE -> AvroType.DOUBLE;
      case LIST -> AvroType.INT_ARRAY;
      default -> throw new IllegalArgumentException("no request or call has a field of " + kind);
    };
  }

  static void write(EventColumns columns, Encoder out) throws IOException {
    out.writeInt(columns.size());
    for (EventField field : columns.schema().fields()) {
      ColumnVector vector = columns.vector(field.position());
      if (vector.kind() == Column.Kind.TIME) {
        writeTimes(vector, out);
        continue;
      }
      int items = mayStandForAll(vector) ? vector.entries() : vector.size();
      out.writeArrayStart();
      out.setItemCount(items);
      if (vector.kind() == Column.Kind.TEXT) {
        writeTexts(vector, items, out);
      } else if (vector.kind() == Column.Kind.INT) {
        writeIntegers(vector, items, out);
      } else {
        AvroType item = item(vector.kind());
        for (int row = 0; row < items; row++) {
          out.startItem();
          item.write(vector.get(row), out);
        }
      }
      out.writeArrayEnd();
    }
  }

  /** One list for all rows would let a few bytes cost any amount of work. */
  private static boolean mayStandForAll(ColumnVector vector) {
    return vector.kind() != Column.Kind.LIST || vector.isNull(0);
  }

  private static void writeTimes(ColumnVector vector, Encoder out) throws IOException {
    int rows = vector.isNullThroughout() ? 0 : vector.size();
    ByteBuffer bytes = ByteBuffer.allocate(rows * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int row = 0; row < rows; row++) {
      bytes.putLong(vector.isNull(row) ? NO_TIME : vector.number(row));
    }
    out.writeBytes(bytes.array());
  }

  private static void writeIntegers(ColumnVector vector, int rows, Encoder out) throws IOException {
    for (int row = 0; row < rows; row++) {
      out.startItem();
      out.writeIndex(vector.isNull(row) ? NULL_BRANCH : VALUE_BRANCH);
      if (!vector.isNull(row)) {
        out.writeInt((int) vector.number(row));
      }
    }
  }

  private static void writeTexts(ColumnVector vector, int rows, Encoder out) throws IOException {
    Map<Object, Integer> places = new HashMap<>();
    for (int row = 0; row < rows; row++) {
      out.startItem();
      Object text = vector.object(row);
      if (text == null) {
        out.writeIndex(NULL_BRANCH);
        continue;
      }
      Integer earlier = places.size() < MOST_REMEMBERED ? places.get(text) : null;
      if (earlier != null) {
        out.writeIndex(EARLIER_BRANCH);
        out.writeInt(earlier);
      } else {
        out.writeIndex(VALUE_BRANCH);
        out.writeString(text.toString());
        if (places.size() < MOST_REMEMBERED) {
          places.put(text, places.size());
        }
      }
    }
  }

  /** The values as they were sent, which {@link ColumnRules} has yet to check. */
  EventColumns read(BinaryDecoder in, int mostRows) throws IOException {
    int rows = Objects.checkIndex(in.readInt(), mostRows + 1);
    EventColumns columns = new EventColumns(type);
    for (Sent column : sent) {
      ColumnVector vector =
          column.position < 0 ? new ColumnVector(column.kind) : columns.vector(column.position);
      if (column.kind == Column.Kind.TIME) {
        readTimes(in, rows, vector);
      } else {
        readItems(in, rows, vector);
      }
      if (vector.size() != 0 && vector.size() != rows) {
        throw new AvroTypeException("a column has too few rows");
      }
    }
    columns.endAt(rows);
    return columns;
  }

  private static void readTimes(BinaryDecoder in, int rows, ColumnVector vector)
      throws IOException {
    ByteBuffer bytes = in.readBytes(null).order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.hasRemaining()) {
      vector.reserve(rows);
    }
    while (bytes.hasRemaining()) {
      long time = bytes.getLong();
      if (time == NO_TIME) {
        vector.add(null);
      } else {
        vector.addNumber(time);
      }
    }
  }

  private static void readItems(BinaryDecoder in, int rows, ColumnVector vector)
      throws IOException {
    for (long block = in.readArrayStart(), items = 0; block > 0; block = in.arrayNext()) {
      items += block;
      if (block > rows || items > rows) {
        throw new AvroTypeException("a column has too many rows");
      } else if (block > 1) {
        vector.reserve((int) block);
      }
      if (vector.kind() == Column.Kind.TEXT) {
        readTexts(in, (int) block, vector);
      } else if (vector.kind() == Column.Kind.INT) {
        readIntegers(in, (int) block, vector);
      } else {
        AvroType item = item(vector.kind());
        for (int i = 0; i < block; i++) {
          vector.add(item.read(in));
        }
      }
    }
    if (vector.size() == 1 && mayStandForAll(vector)) {
      vector.repeat(vector.get(0), rows - 1);
    }
  }

  private static void readIntegers(BinaryDecoder in, int rows, ColumnVector vector)
      throws IOException {
    for (int i = 0; i < rows; i++) {
      if (Objects.checkIndex(in.readIndex(), 2) == NULL_BRANCH) {
        vector.add(null);
      } else {
        vector.addNumber(in.readInt());
      }
    }
  }

  private static void readTexts(BinaryDecoder in, int rows, ColumnVector vector)
      throws IOException {
    List<String> earlier = new ArrayList<>();
    for (int i = 0; i < rows; i++) {
      switch (in.readIndex()) {
        case VALUE_BRANCH -> {
          String text = in.readString();
          vector.add(text);
          if (earlier.size() < MOST_REMEMBERED) {
            earlier.add(text);
          }
        }
        case NULL_BRANCH -> vector.add(null);
        case EARLIER_BRANCH -> vector.add(earlier.get(in.readInt()));
        default -> throw new AvroTypeException("not a branch of text");
      }
    }
  }
}
