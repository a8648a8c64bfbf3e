package dev.joulebook.model.table;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One column of a stored table; all are nullable.
 *
 * @param children a struct's fields, a list's one element, or a map's key and value
 * @param accessor reads the column from its record; null inside a list or a map
 */
public record Column(
    String name, Kind kind, Class<?> javaType, List<Column> children, @Nullable Method accessor) {

  private static final ClassValue<List<Column>> OF_RECORD =
      new ClassValue<>() {
        @Override
        protected List<Column> computeValue(Class<?> record) {
          return Arrays.stream(record.getRecordComponents()).map(Column::of).toList();
        }
      };

  /** The stored types. An enum is stored as its lower-case name. */
  public enum Kind {
    TEXT,
    BOOLEAN,
    INT,
    LONG,
    DOUBLE,
    TIME,
    BYTES,
    STRUCT,
    LIST,
    /** From text to text. */
    MAP
  }

  /** The record's components as columns, named in snake case. */
  public static List<Column> of(Class<?> record) {
    return OF_RECORD.get(record);
  }

  /** Takes a value for each column, in their order. */
  public static <T> Constructor<T> constructorOf(Class<T> record) {
    try {
      Constructor<T> canonical =
          record.getDeclaredConstructor(
              of(record).stream().map(Column::javaType).toArray(Class[]::new));
      canonical.setAccessible(true);
      return canonical;
    } catch (NoSuchMethodException impossible) {
      throw new LinkageError(record + " is not a record", impossible);
    }
  }

  /** The names of the columns that are marked {@link Identity}. */
  public static List<String> identityOf(Class<?> record) {
    return of(record).stream()
        .filter(column -> requireNonNull(column.accessor).isAnnotationPresent(Identity.class))
        .map(Column::name)
        .toList();
  }

  public static String snakeCase(String camelCase) {
    return camelCase.replaceAll("(?<=.)([A-Z])", "_$1").toLowerCase(Locale.ROOT);
  }

  public @Nullable Object valueIn(Object record) {
    try {
      return requireNonNull(accessor).invoke(record);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("cannot read column " + name, impossible);
    }
  }

  private static Column of(RecordComponent component) {
    ColumnName given = component.getAnnotation(ColumnName.class);
    // Interned as Jackson's keys are, so that looking one up compares no characters.
    String name = (given != null ? given.value() : snakeCase(component.getName())).intern();
    Class<?> type = component.getType();
    Method accessor = component.getAccessor();
    // Saves a check of the caller for every value.
    accessor.setAccessible(true);
    if (component.isAnnotationPresent(UnixNanos.class)) {
      return new Column(name, Kind.TIME, type, List.of(), accessor);
    }
    if (type == int[].class || type == List.class) {
      Class<?> element =
          component.getGenericType() instanceof ParameterizedType list
              ? (Class<?>) list.getActualTypeArguments()[0]
              : int.class;
      return new Column(name, Kind.LIST, type, List.of(of("element", element, null)), accessor);
    }
    if (type == Map.class) {
      List<Column> entry = List.of(of("key", String.class, null), of("value", String.class, null));
      return new Column(name, Kind.MAP, type, entry, accessor);
    }
    return of(name, type, accessor);
  }

  private static Column of(String name, Class<?> type, @Nullable Method accessor) {
    return type.isRecord()
        ? new Column(name, Kind.STRUCT, type, of(type), accessor)
        : new Column(name, scalarKind(type), type, List.of(), accessor);
  }

  private static Kind scalarKind(Class<?> type) {
    if (type == String.class || type.isEnum()) {
      return Kind.TEXT;
    } else if (type == boolean.class || type == Boolean.class) {
      return Kind.BOOLEAN;
    } else if (type == int.class || type == Integer.class) {
      return Kind.INT;
    } else if (type == long.class || type == Long.class) {
      return Kind.LONG;
    } else if (type == double.class || type == Double.class) {
      return Kind.DOUBLE;
    } else if (type == byte[].class) {
      return Kind.BYTES;
    }
    throw new IllegalArgumentException("no stored type for " + type);
  }
}
