package dev.joulebook.model.event;

import dev.joulebook.model.table.RecordValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Encodes events in Avro, which is far cheaper than JSON. Only Joulebook's own producers use it,
 * and {@link BatchReader} reads it.
 *
 * <p>A message is the byte {@link #FORMAT}, its schema as an Avro string, and then one datum for
 * each event. The schema is a union: a string for an event that is sent as its JSON line, and a
 * record for each type that has an {@link EventSchema}. That of spans leaves out the fields that
 * have had their defaults so far, and a wider one is added when a span needs it. Requests and calls
 * come last, in one datum of {@link AvroColumns} each.
 */
public final class BatchWriter {
  /** Leads a message. No JSON text starts with it. */
  static final byte FORMAT = 2;

  private static final int JSON_BRANCH = 0;

  /** The last has every field. This bounds the schema's length. */
  private static final int MOST_RECORDS_A_TYPE = 4;

  private record Branch(
      int index, int generation, int[] positions, AvroType[] types, EventField[] omitted) {
    boolean fits(@Nullable Object[] values) {
      for (EventField field : omitted) {
        if (!field.isDefaultIn(values)) {
          return false;
        }
      }
      return true;
    }
  }

  private record Columns(int index, EventColumns held) {}

  private final List<Schema> union = new ArrayList<>(List.of(Schema.create(Schema.Type.STRING)));
  private final Map<Class<?>, Branch> branches = new HashMap<>();
  private final Map<Class<?>, Columns> columns = new LinkedHashMap<>();
  private final ByteArrayOutputStream events = new ByteArrayOutputStream();
  private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(events, null);
  private byte[] header = header();

  public void add(EventColumns.Slice rows) {
    columnsOf(rows.columns().type()).addAll(rows);
  }

  public void add(Event event) {
    if (EventColumns.holds(event.getClass())) {
      columnsOf(event.getClass()).add(event);
      return;
    }
    try {
      Branch branch = branches.get(event.getClass());
      if (branch != null || EventSchema.describes(event)) {
        @Nullable Object[] values = RecordValues.of(event.getClass()).in(event);
        if (branch == null || !branch.fits(values)) {
          branch = addBranch(EventSchema.of(event.getClass()), branch, values);
          branches.put(event.getClass(), branch);
        }
        out.writeIndex(branch.index);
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

  /** The length of the message so far, which for columns is an estimate; 0 without an event. */
  public int size() {
    long bytes = (long) events.size() + out.bytesBuffered();
    for (Columns each : columns.values()) {
      bytes += each.held.bytes();
    }
    return bytes == 0 ? 0 : Math.toIntExact(header.length + bytes);
  }

  public byte[] message() {
    flush();
    ByteArrayOutputStream message = new ByteArrayOutputStream(size());
    message.writeBytes(header);
    try {
      events.writeTo(message);
      Encoder rest = EncoderFactory.get().binaryEncoder(message, null);
      for (Columns each : columns.values()) {
        if (each.held.size() > 0) {
          rest.writeIndex(each.index);
          AvroColumns.write(each.held, rest);
        }
      }
      rest.flush();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return message.toByteArray();
  }

  public void clear() {
    flush();
    events.reset();
    columns.values().forEach(each -> each.held.clear());
  }

  private EventColumns columnsOf(Class<? extends Event> type) {
    Columns own = columns.get(type);
    if (own == null) {
      own = new Columns(union.size(), new EventColumns(type));
      columns.put(type, own);
      union.add(AvroColumns.schema(EventSchema.of(type)));
      header = header();
    }
    return own.held;
  }

  private void flush() {
    try {
      out.flush();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private Branch addBranch(EventSchema schema, @Nullable Branch last, @Nullable Object[] values) {
    int generation = last == null ? 1 : last.generation + 1;
    boolean narrow =
        generation < MOST_RECORDS_A_TYPE && EventReader.PLENTIFUL.containsKey(schema.type());
    List<EventField> omitted =
        (last == null ? schema.fields() : List.of(last.omitted))
            .stream().filter(field -> narrow && field.isDefaultIn(values)).toList();
    List<EventField> sent =
        schema.fields().stream().filter(each -> !omitted.contains(each)).toList();
    List<Schema.Field> fields =
        sent.stream()
            .map(field -> new Schema.Field(field.name(), AvroType.of(field.column()).schema()))
            .toList();
    // The records of a union need distinct full names.
    union.add(Schema.createRecord(schema.type(), null, "g" + generation, false, fields));
    header = header();
    return new Branch(
        union.size() - 1,
        generation,
        sent.stream().mapToInt(EventField::position).toArray(),
        sent.stream().map(field -> AvroType.of(field.column())).toArray(AvroType[]::new),
        omitted.toArray(EventField[]::new));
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
