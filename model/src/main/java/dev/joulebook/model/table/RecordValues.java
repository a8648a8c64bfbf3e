package dev.joulebook.model.table;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fingerprint;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes all values out of records of one class, for writers of many rows. */
public final class RecordValues {
  /**
   * A handle is several times as quick as reflection, but costs a small command more than it saves.
   */
  private static final int ROWS_BY_REFLECTION = 5000;

  private static final ClassValue<RecordValues> OF_RECORD =
      new ClassValue<>() {
        @Override
        protected RecordValues computeValue(Class<?> record) {
          return new RecordValues(Column.of(record));
        }
      };

  private final List<Column> columns;

  // Threads that race here only count less, or make the same handle twice.
  private int rows;
  private volatile @Nullable MethodHandle handle;

  private RecordValues(List<Column> columns) {
    this.columns = columns;
  }

  public static RecordValues of(Class<?> record) {
    return OF_RECORD.get(record);
  }

  /** Adds a value, and all that is within a record or a list, without making text of numbers. */
  public static void addTo(Fingerprint digest, @Nullable Object value) {
    if (value == null || value instanceof Number) {
      // First, as most are these, and a failed test for an interface is slow.
      digest.add(value);
    } else if (value instanceof Record record) {
      for (Object component : of(record.getClass()).in(record)) {
        addTo(digest, component);
      }
    } else if (value instanceof List<?> list) {
      digest.add(list.size());
      list.forEach(element -> addTo(digest, element));
    } else {
      digest.add(value);
    }
  }

  /** In the order of {@link Column#of}. */
  public @Nullable Object[] in(Object record) {
    try {
      MethodHandle all = handle;
      if (all != null) {
        return (Object[]) all.invokeExact(record);
      }
      if (++rows >= ROWS_BY_REFLECTION) {
        handle = allAccessors();
      }
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new LinkageError("cannot read a " + record.getClass(), impossible);
    }
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.get(i).valueIn(record);
    }
    return values;
  }

  private MethodHandle allAccessors() throws IllegalAccessException {
    MethodHandle[] accessors = new MethodHandle[columns.size()];
    for (int i = 0; i < accessors.length; i++) {
      accessors[i] =
          MethodHandles.lookup()
              .unreflect(requireNonNull(columns.get(i).accessor()))
              .asType(MethodType.genericMethodType(1));
    }
    MethodHandle toArray =
        MethodHandles.identity(Object[].class).asCollector(Object[].class, accessors.length);
    return MethodHandles.permuteArguments(
        MethodHandles.filterArguments(toArray, 0, accessors),
        MethodType.methodType(Object[].class, Object.class),
        new int[accessors.length]);
  }
}
