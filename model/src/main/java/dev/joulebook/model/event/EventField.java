package dev.joulebook.model.event;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.event.FieldRules.Default;
import dev.joulebook.model.event.FieldRules.FreeText;
import dev.joulebook.model.event.FieldRules.Inferred;
import dev.joulebook.model.event.FieldRules.Sensor;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.ColumnVector;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How one column of an event is read from what a producer sent, by its {@link FieldRules}. */
final class EventField {
  /** Early in the year 2001; an earlier time takes the long way. */
  private static final long FIRST_NANOS = 1_000_000_000L * Times.SECOND;

  private final Column column;
  private final int position;
  private final long least;
  private final long most;
  private final long leastPlain;
  private final long mostPlain;
  private final @Nullable Integer longestText;
  private final boolean sensor;
  private final boolean takesNames;
  private final List<? extends Enum<?>> choices;
  private final Map<Object, Enum<?>> choiceByName = new HashMap<>();
  private final @Nullable Object fallback;
  private final boolean required;

  EventField(Column column, int position, RecordComponent component) {
    this.column = column;
    this.position = position;
    AtLeast atLeast = component.getAnnotation(AtLeast.class);
    FreeText freeText = component.getAnnotation(FreeText.class);
    Default stated = component.getAnnotation(Default.class);
    boolean version = name().equals("version");
    boolean nullable = component.getAnnotatedType().isAnnotationPresent(Nullable.class);
    least = atLeast == null ? 0 : atLeast.value();
    most = version ? EventReader.HIGHEST_VERSION : Integer.MAX_VALUE;
    leastPlain =
        switch (column.kind()) {
          case TIME -> FIRST_NANOS;
          // The bits of positive doubles are in the order of their values.
          case DOUBLE -> Double.doubleToLongBits(Double.MIN_VALUE);
          default -> least;
        };
    mostPlain =
        switch (column.kind()) {
          case TIME -> Times.END - 1;
          case DOUBLE -> Double.doubleToLongBits(Double.MAX_VALUE);
          default -> most;
        };
    longestText = freeText == null ? null : freeText.longest();
    sensor = component.isAnnotationPresent(Sensor.class);
    choices =
        column.javaType().isEnum()
            ? List.of((Enum<?>[]) column.javaType().getEnumConstants())
            : List.of();
    takesNames = column.javaType() == String.class && longestText == null;
    for (Enum<?> choice : choices) {
      choiceByName.put(choice, choice);
      choiceByName.put(choice.name(), choice);
      choiceByName.put(Words.label(choice), choice);
    }
    if (stated != null || version) {
      fallback = parse(new Fields(Map.of(name(), stated == null ? "0" : stated.value()), null));
    } else if (!nullable && column.javaType() == List.class) {
      fallback = List.of();
    } else {
      fallback = !nullable && column.kind() == Column.Kind.MAP ? Map.of() : null;
    }
    required = !nullable && fallback == null && !component.isAnnotationPresent(Inferred.class);
  }

  Column column() {
    return column;
  }

  String name() {
    return column.name();
  }

  /** Among the record's components. */
  int position() {
    return position;
  }

  @Nullable Object fallback() {
    return fallback;
  }

  /** Of a record's components. */
  boolean isDefaultIn(@Nullable Object[] values) {
    return Objects.equals(values[position], fallback);
  }

  boolean isRequired() {
    return required;
  }

  @Nullable Object read(Fields fields) {
    Object value = fields.raw(name()) == null ? null : parse(fields);
    return value == null ? absent() : value;
  }

  private @Nullable Object absent() {
    if (required) {
      throw Fields.missing(name());
    }
    return fallback;
  }

  /** The same for one decoded value. Requests come by the million, and nearly all are plain. */
  @Nullable Object readValue(@Nullable Object sent) {
    if (sent == null) {
      return absent();
    }
    Object plain = plain(sent);
    return plain != null ? plain : read(new Fields(Map.of(name(), sent), null));
  }

  /** Whether a number, in the form of a {@link ColumnVector}, is valid as it stands. */
  boolean isPlain(long number) {
    return number >= leastPlain && number <= mostPlain;
  }

  /** Whether it is a name that needs no other spelling. */
  boolean isPlain(String text) {
    return takesNames && Fields.isPlainName(text);
  }

  /** Null unless the value is valid, and needs no other spelling. */
  private @Nullable Object plain(Object sent) {
    return switch (column.kind()) {
      case TEXT -> sent instanceof String text && isPlain(text) ? text : choiceByName.get(sent);
      case INT -> sent instanceof Integer number && isPlain(number) ? sent : null;
      case TIME -> sent instanceof Long nanos && isPlain(nanos) ? sent : null;
      case BOOLEAN -> sent instanceof Boolean ? sent : null;
      case DOUBLE ->
          sent instanceof Double number && isPlain(Double.doubleToLongBits(number)) ? sent : null;
      case LIST -> sent instanceof int[] && column.javaType() == int[].class ? sent : null;
      default -> null;
    };
  }

  private @Nullable Object parse(Fields fields) {
    String name = name();
    return switch (column.kind()) {
      case TEXT -> text(fields);
      case BOOLEAN -> fields.truth(name);
      case INT -> {
        Long number = fields.integer(name, least, most);
        yield number == null ? null : (Object) number.intValue();
      }
      case LONG -> fields.integer(name, least, Long.MAX_VALUE);
      case DOUBLE -> sensor ? fields.reading(name) : fields.number(name);
      case TIME -> fields.time(name);
      case LIST -> column.javaType() == int[].class ? fields.microseconds(name) : fields.list(name);
      case MAP -> fields.map(name);
      case STRUCT, BYTES -> throw new IllegalArgumentException("no event has a field like " + name);
    };
  }

  private @Nullable Object text(Fields fields) {
    if (!choices.isEmpty()) {
      return fields.choice(name(), choices);
    } else if (longestText == null) {
      return fields.name(name());
    }
    String text = fields.text(name());
    return text == null ? null : Words.shorten(text, longestText);
  }
}
