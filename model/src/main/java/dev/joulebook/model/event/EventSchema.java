package dev.joulebook.model.event;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fields;
import dev.joulebook.model.event.FieldRules.Computed;
import dev.joulebook.model.table.Column;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields of an event that is stored as columns, taken from its record. JSON and batches are
 * read and written by it.
 */
public final class EventSchema {
  private static final ClassValue<EventSchema> OF_RECORD =
      new ClassValue<>() {
        @Override
        protected EventSchema computeValue(Class<?> record) {
          return new EventSchema(record);
        }
      };

  private final String type;
  private final Set<String> names;
  private final Constructor<?> constructor;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Map<String, Integer> sendable = new HashMap<>();
  private final List<EventField> fields = new ArrayList<>();

  /** Required ones come first, so that of several faults a missing field is the one named. */
  private final EventField[] readingOrder;

  private EventSchema(Class<?> record) {
    type = typeOf(record);
    constructor = Column.constructorOf(record);
    RecordComponent[] components = record.getRecordComponents();
    for (Column column : Column.of(record)) {
      int position = positions.size();
      positions.put(column.name(), position);
      if (!components[position].isAnnotationPresent(Computed.class)) {
        sendable.put(column.name(), position);
        fields.add(new EventField(column, position, components[position]));
      }
    }
    names =
        Stream.concat(Stream.of("type"), fields.stream().map(EventField::name))
            .collect(Collectors.toUnmodifiableSet());
    readingOrder =
        fields.stream()
            .sorted(Comparator.comparing(field -> !field.isRequired()))
            .toArray(EventField[]::new);
  }

  public static EventSchema of(Class<?> record) {
    return OF_RECORD.get(record);
  }

  /** Whether it has a table of its own. Facts of runs and barriers have none. */
  static boolean describes(Event event) {
    return !(event instanceof RunFact || event instanceof Barrier);
  }

  /** The value of the event's {@code type} field. */
  public static String typeOf(Class<?> record) {
    return record == PowerSample.class ? "power" : Column.snakeCase(record.getSimpleName());
  }

  String type() {
    return type;
  }

  /** The columns that a producer may send, in the record's order. */
  public List<Column> columns() {
    return fields.stream().map(EventField::column).toList();
  }

  /** The names of those columns, and {@code type}. */
  public Set<String> names() {
    return names;
  }

  List<EventField> fields() {
    return fields;
  }

  EventField[] readingOrder() {
    return readingOrder;
  }

  /** Checks each value by itself; the record checks them as a whole. */
  Values read(Fields sent) {
    Values values = new Values(newRow());
    for (EventField field : readingOrder) {
      values.values[field.position()] = field.read(sent);
    }
    return values;
  }

  /** The same for values that are at their {@link #positionOf}; it takes the array over. */
  Values read(@Nullable Object[] sent) {
    for (EventField field : readingOrder) {
      sent[field.position()] = field.readValue(sent[field.position()]);
    }
    return new Values(sent);
  }

  /** An array for {@link #read(Object[])}. */
  @Nullable Object[] newRow() {
    return new Object[positions.size()];
  }

  /** Negative unless a producer may send a field of that name. */
  int positionOf(String field) {
    return sendable.getOrDefault(field, -1);
  }

  int requirePosition(String field) {
    return requireNonNull(sendable.get(field), field);
  }

  Values defaults() {
    Values values = new Values(newRow());
    fields.forEach(field -> values.values[field.position()] = field.fallback());
    return values;
  }

  <T> T newRecord(@Nullable Object[] values, Class<T> record) {
    try {
      return record.cast(constructor.newInstance(values));
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause() instanceof RuntimeException refusal
          ? refusal
          : new IllegalStateException(thrown);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("cannot make a " + type, impossible);
    }
  }

  int position(String column) {
    return requireNonNull(positions.get(column), column);
  }

  /** The components of a record that is yet to be made. */
  final class Values {
    private final @Nullable Object[] values;

    private Values(@Nullable Object[] values) {
      this.values = values;
    }

    @Nullable Object get(String column) {
      return get(position(column));
    }

    @Nullable Object get(int position) {
      return values[position];
    }

    Values set(String column, @Nullable Object value) {
      values[position(column)] = value;
      return this;
    }

    <T> T toRecord(Class<T> record) {
      return newRecord(values, record);
    }
  }
}
