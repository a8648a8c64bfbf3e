package dev.joulebook.model.event;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.ColumnVector;
import dev.joulebook.model.table.RecordValues;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Requests, or calls, by column. These come by the million, so they pass from a file through Kafka
 * to Parquet in this form, and what is the same in every row is handled once.
 */
public final class EventColumns {
  /** The rows from one up to another. */
  public record Slice(EventColumns columns, int from, int to) {
    public int size() {
      return to - from;
    }

    /** Cut wherever the column's value changes. */
    public List<Slice> cutAtChangesOf(String column) {
      ColumnVector vector = columns.vector(column);
      List<Slice> parts = new ArrayList<>();
      for (int start = from, end; start < to; start = end) {
        end = vector.endOfRepeats(start, to);
        parts.add(new Slice(columns, start, end));
      }
      return parts;
    }

    /** Of a column of text that is never null. */
    public String first(String column) {
      return (String) requireNonNull(columns.vector(column).get(from));
    }
  }

  private final Class<? extends Event> type;
  private final EventSchema schema;
  private final ColumnVector[] vectors;
  private int size;
  private long bytes;

  public EventColumns(Class<? extends Event> type) {
    this.type = type;
    schema = EventSchema.of(type);
    List<Column> columns = Column.of(type);
    vectors = new ColumnVector[columns.size()];
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = new ColumnVector(columns.get(i).kind());
    }
  }

  /** Whether events of that class can be held. */
  public static boolean holds(Class<?> type) {
    return type == Request.class || type == Call.class;
  }

  public Class<? extends Event> type() {
    return type;
  }

  public int size() {
    return size;
  }

  /** What the events and slices that were added would take in a message, or somewhat more. */
  public long bytes() {
    return bytes;
  }

  public Slice all() {
    return new Slice(this, 0, size);
  }

  /** By its place in {@link Column#of}. */
  public ColumnVector vector(int position) {
    return vectors[position];
  }

  public ColumnVector vector(String column) {
    return vectors[schema.position(column)];
  }

  public void add(Event event) {
    @Nullable Object[] values = RecordValues.of(type).in(event);
    for (int i = 0; i < vectors.length; i++) {
      vectors[i].add(values[i]);
      bytes += bytes(vectors[i], size, size + 1);
    }
    size++;
  }

  public void addAll(Slice rows) {
    for (int i = 0; i < vectors.length; i++) {
      vectors[i].addAll(rows.columns.vectors[i], rows.from, rows.to);
      bytes += bytes(vectors[i], size, size + rows.size());
    }
    size += rows.size();
  }

  /** Keeps its arrays for the next rows. */
  public void clear() {
    for (ColumnVector vector : vectors) {
      vector.truncate(0);
    }
    size = 0;
    bytes = 0;
  }

  /** Its rows as records. They must have their fingerprints, as those of a batch do. */
  public List<Event> events() {
    List<Event> events = new ArrayList<>(size);
    @Nullable Object[] values = new Object[vectors.length];
    for (int row = 0; row < size; row++) {
      for (int i = 0; i < vectors.length; i++) {
        if (row == 0 || !vectors[i].isUniform()) {
          values[i] = vectors[i].get(row);
        }
      }
      events.add(schema.newRecord(values, type));
    }
    return events;
  }

  EventSchema schema() {
    return schema;
  }

  /** For whoever fills the vectors directly: those that are shorter get nulls. */
  void endAt(int rows) {
    for (ColumnVector vector : vectors) {
      vector.repeat(null, rows - vector.size());
    }
    size = rows;
  }

  private static long bytes(ColumnVector vector, int from, int to) {
    if (vector.isUniform() && vector.kind() != Column.Kind.TIME && from > 0) {
      return 2L * (to - from);
    } else if (vector.isNumeric()) {
      return (long) Long.BYTES * (to - from);
    }
    long bytes = 2L * (to - from);
    for (int row = from; row < (vector.isUniform() ? from + 1 : to); row++) {
      Object value = vector.object(row);
      if (value instanceof String text) {
        bytes += text.length();
      } else if (value instanceof int[] gaps) {
        bytes += 3L * gaps.length;
      }
    }
    return bytes;
  }
}
