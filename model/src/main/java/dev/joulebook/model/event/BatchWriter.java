package dev.joulebook.model.event;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.RecordValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Encodes events in Avro, which is far cheaper than JSON. Only Joulebook's own producers use it,
 * and {@link BatchReader} reads it.
 *
 * <p>A message is the byte {@link #FORMAT}, its schema as an Avro string, and then one datum for
 * each event. The schema is a union: a string for an event that is sent as its JSON line, and a
 * record for each type that has an {@link EventSchema}.
 */
public final class BatchWriter {
  /** Leads a message. No JSON text starts with it. */
  static final byte FORMAT = 2;

  private static final int JSON_BRANCH = 0;

  private record Branch(int index, RecordValues values, int[] positions, AvroType[] types) {}

  private final List<Schema> union = new ArrayList<>(List.of(Schema.create(Schema.Type.STRING)));
  private final Map<Class<?>, Branch> branches = new HashMap<>();
  private final ByteArrayOutputStream events = new ByteArrayOutputStream();
  private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(events, null);
  private byte[] header = header();

  public void add(Event event) {
    try {
      Branch branch = branches.get(event.getClass());
      if (branch == null && EventSchema.describes(event)) {
        branch = addBranch(event.getClass());
        branches.put(event.getClass(), branch);
      }
      if (branch != null) {
        out.writeIndex(branch.index);
        @Nullable Object[] values = branch.values.in(event);
        for (int i = 0; i < branch.types.length; i++) {
          branch.types[i].write(values[branch.positions[i]], out);
        }
      } else {
        out.writeIndex(JSON_BRANCH);
        out.writeString(EventWriter.line(event));
      }
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  /** The length of the message so far; 0 while it has no event. */
  public int size() {
    return pending() == 0 ? 0 : header.length + pending();
  }

  public byte[] message() {
    flush();
    return ByteBuffer.allocate(header.length + events.size())
        .put(header)
        .put(events.toByteArray())
        .array();
  }

  public void clear() {
    flush();
    events.reset();
  }

  private int pending() {
    return events.size() + out.bytesBuffered();
  }

  private void flush() {
    try {
      out.flush();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private Branch addBranch(Class<?> record) {
    EventSchema schema = EventSchema.of(record);
    List<Column> columns = schema.columns();
    List<Schema.Field> fields =
        columns.stream()
            .map(column -> new Schema.Field(column.name(), AvroType.of(column).schema()))
            .toList();
    union.add(Schema.createRecord(schema.type(), null, null, false, fields));
    header = header();
    return new Branch(
        union.size() - 1,
        RecordValues.of(record),
        schema.fields().stream().mapToInt(EventField::position).toArray(),
        columns.stream().map(AvroType::of).toArray(AvroType[]::new));
  }

  private byte[] header() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(FORMAT);
    try {
      EncoderFactory.get()
          .directBinaryEncoder(bytes, null)
          .writeString(Schema.createUnion(union).toString());
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return bytes.toByteArray();
  }
}
