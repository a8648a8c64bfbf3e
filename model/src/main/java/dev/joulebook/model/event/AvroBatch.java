package dev.joulebook.model.event;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.avro.AvroTypeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a message of {@link BatchWriter} by the schema that it carries. Fields are then matched
 * by name, as in JSON: one that the writer did not have takes its default, and an unknown one is
 * dropped.
 */
final class AvroBatch implements BatchReader.Decoder {
  /** Over twice the longest that a {@link BatchWriter} can make. */
  private static final int LONGEST_SCHEMA = 1 << 16;

  private static final int LEAST_ROWS_COUNTED = 16;

  /** Decodes one branch of the union. */
  private interface Branch {
    Supplier<Event> next(BinaryDecoder in) throws IOException;
  }

  /** For each of its types, the decoder of either one event or columns. */
  private record Union(
      String json, Map<Integer, Branch> branches, Map<Integer, AvroColumns> columns) {}

  /** Nearly every message has the schema of the one before. */
  private static volatile Union last = new Union("[]", Map.of(), Map.of());

  private final BinaryDecoder in;
  private final Union union;
  private final List<EventColumns> columns = new ArrayList<>();
  private int rowsLeft;
  private int index;

  AvroBatch(byte[] message) throws IOException {
    in = DecoderFactory.get().binaryDecoder(message, 1, message.length - 1, null);
    union = parse(in.readString());
    rowsLeft = message.length / AvroColumns.LEAST_BYTES_A_ROW;
  }

  private static Union parse(String json) {
    if (json.length() > LONGEST_SCHEMA) {
      throw new AvroTypeException("the schema is too long");
    }
    Union union = last;
    if (!union.json().equals(json)) {
      union = new Union(json, new HashMap<>(), new HashMap<>());
      List<Schema> types = new Schema.Parser().parse(json).getTypes();
      for (int i = 0; i < types.size(); i++) {
        Schema type = types.get(i);
        if (type.getFullName().startsWith(AvroColumns.NAMESPACE + ".")) {
          union.columns.put(i, new AvroColumns(type));
        } else {
          union.branches.put(i, branch(type));
        }
      }
      last = union;
    }
    return union;
  }

  @Override
  public boolean hasNext() throws IOException {
    while (!in.isEnd()) {
      index = in.readIndex();
      AvroColumns decoder = union.columns.get(index);
      if (decoder == null) {
        return true;
      }
      EventColumns read = decoder.read(in, rowsLeft);
      // An empty one costs memory too.
      rowsLeft -= Math.max(LEAST_ROWS_COUNTED, read.size());
      columns.add(read);
    }
    return false;
  }

  @Override
  public Supplier<Event> next() throws IOException {
    return requireNonNull(union.branches.get(index)).next(in);
  }

  @Override
  public List<EventColumns> columns() {
    return columns;
  }

  private static Branch branch(Schema schema) {
    if (schema.getType() == Schema.Type.STRING) {
      return in -> {
        String line = in.readString();
        return () -> EventReader.read(line);
      };
    }
    List<String> names = schema.getFields().stream().map(Schema.Field::name).toList();
    AvroType[] types =
        schema.getFields().stream()
            .map(field -> AvroType.of(field.schema()))
            .toArray(AvroType[]::new);
    EventReader.Plentiful plentiful = EventReader.PLENTIFUL.get(schema.getName());
    return plentiful != null
        ? byPosition(plentiful, names, types)
        : in -> {
          Map<String, @Nullable Object> fields = new HashMap<>();
          for (int i = 0; i < types.length; i++) {
            fields.put(names.get(i), types[i].read(in));
          }
          fields.put("type", schema.getName());
          return () -> EventReader.read(new Fields(fields, null));
        };
  }

  /** These come by the million, so their names are matched once for all. */
  private static Branch byPosition(
      EventReader.Plentiful kind, List<String> names, AvroType[] types) {
    int[] positions = names.stream().mapToInt(kind.schema()::positionOf).toArray();
    return in -> {
      @Nullable Object[] sent = kind.schema().newRow();
      for (int i = 0; i < types.length; i++) {
        Object value = types[i].read(in);
        if (positions[i] >= 0) {
          sent[positions[i]] = value;
        }
      }
      return () -> kind.complete().apply(kind.schema().read(sent));
    };
  }
}
