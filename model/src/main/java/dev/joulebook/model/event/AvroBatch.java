package dev.joulebook.model.event;

import dev.joulebook.model.Fields;
import java.io.IOException;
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

  /** Decodes one branch of the union. */
  private interface Branch {
    Supplier<Event> next(BinaryDecoder in) throws IOException;
  }

  private record Union(String json, List<Branch> branches) {}

  /** Nearly every message has the schema of the one before. */
  private static volatile Union last = new Union("[]", List.of());

  private final BinaryDecoder in;
  private final List<Branch> branches;

  AvroBatch(byte[] message) throws IOException {
    in = DecoderFactory.get().binaryDecoder(message, 1, message.length - 1, null);
    branches = parse(in.readString()).branches();
  }

  private static Union parse(String json) {
    if (json.length() > LONGEST_SCHEMA) {
      throw new AvroTypeException("the schema is too long");
    }
    Union union = last;
    if (!union.json().equals(json)) {
      union =
          new Union(
              json,
              new Schema.Parser().parse(json).getTypes().stream().map(AvroBatch::branch).toList());
      last = union;
    }
    return union;
  }

  @Override
  public boolean hasNext() throws IOException {
    return !in.isEnd();
  }

  @Override
  public Supplier<Event> next() throws IOException {
    return branches.get(in.readIndex()).next(in);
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
