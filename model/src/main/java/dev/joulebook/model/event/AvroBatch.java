package dev.joulebook.model.event;

import java.io.IOException;
import java.util.List;
import java.util.Map;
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
  /** Ten times that of all events together. */
  private static final int LONGEST_SCHEMA = 1 << 16;

  /** A branch of the union; {@code type} is null for a JSON line. */
  private record Branch(@Nullable String type, String[] names, AvroType[] types) {
    static Branch of(Schema schema) {
      if (schema.getType() == Schema.Type.STRING) {
        return new Branch(null, new String[0], new AvroType[0]);
      }
      return new Branch(
          schema.getName(),
          schema.getFields().stream().map(field -> field.name().intern()).toArray(String[]::new),
          schema.getFields().stream()
              .map(field -> AvroType.of(field.schema()))
              .toArray(AvroType[]::new));
    }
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
              json, new Schema.Parser().parse(json).getTypes().stream().map(Branch::of).toList());
      last = union;
    }
    return union;
  }

  @Override
  public boolean hasNext() throws IOException {
    return !in.isEnd();
  }

  @Override
  public @Nullable String next(Map<String, @Nullable Object> fields) throws IOException {
    Branch branch = branches.get(in.readIndex());
    if (branch.type == null) {
      return in.readString();
    }
    for (int i = 0; i < branch.names.length; i++) {
      Object value = branch.types[i].read(in);
      if (value != null) {
        fields.put(branch.names[i], value);
      }
    }
    fields.put("type", branch.type);
    return null;
  }
}
