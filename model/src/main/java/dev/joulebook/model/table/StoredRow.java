package dev.joulebook.model.table;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a stored record from its columns as JSON has them. */
public final class StoredRow {
  private StoredRow() {}

  /** A list that an earlier release did not store reads as empty. */
  public static <T> T read(Class<T> type, Map<?, ?> json) {
    List<Column> columns = Column.of(type);
    try {
      return Column.constructorOf(type)
          .newInstance(
              columns.stream()
                  .map(column -> required(column, value(column, json.get(column.name()))))
                  .toArray());
    } catch (ReflectiveOperationException
        | IllegalArgumentException
        | ClassCastException
        | DateTimeParseException
        | ArithmeticException unfit) {
      throw new BadInputException(
          "not a stored " + type.getSimpleName() + "; copy the event whole");
    }
  }

  private static @Nullable Object required(Column column, @Nullable Object value) {
    if (value == null
        && !requireNonNull(column.accessor())
            .getAnnotatedReturnType()
            .isAnnotationPresent(Nullable.class)) {
      throw new BadInputException(
          Code.MISSING_FIELD, column.name() + " is missing; copy the event whole");
    }
    return value;
  }

  private static @Nullable Object value(Column column, @Nullable Object json) {
    Fields fields = new Fields(Collections.singletonMap(column.name(), json), ZoneOffset.UTC);
    String name = column.name();
    return switch (column.kind()) {
      case TEXT ->
          column.javaType().isEnum() && json != null
              ? Arrays.stream(column.javaType().getEnumConstants())
                  .filter(each -> Words.label((Enum<?>) each).equals(json))
                  .findAny()
                  .orElse(null)
              : (String) json;
      case BOOLEAN -> fields.truth(name);
      case INT -> fields.count(name, Integer.MIN_VALUE);
      case LONG -> fields.integer(name, Long.MIN_VALUE, Long.MAX_VALUE);
      case DOUBLE -> fields.reading(name);
      // Not read as an event's time: the reach of a run can begin before the year 2000.
      case TIME ->
          json == null
              ? null
              : Times.nanos(
                  LocalDateTime.parse(((String) json).replace(' ', 'T')).toInstant(ZoneOffset.UTC));
      case STRUCT -> json == null ? null : read(column.javaType(), (Map<?, ?>) json);
      case MAP -> fields.map(name);
      case BYTES -> throw new IllegalArgumentException(name + " has no form in JSON");
      case LIST ->
          Json.elements(json).orElse(List.of()).stream()
              .map(each -> element(column.children().get(0), each))
              .toList();
    };
  }

  private static Object element(Column column, @Nullable Object json) {
    Object value = value(column, json);
    if (value == null) {
      throw new BadInputException("a list has a null; copy the event whole");
    }
    return value;
  }
}
