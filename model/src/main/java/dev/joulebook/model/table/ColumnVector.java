package dev.joulebook.model.table;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One column's values in some rows. Most columns are the same in every row; while one is, it holds
 * a single entry. Integers and times are held as longs, and doubles as their bits.
 */
public final class ColumnVector {
  private final Column.Kind kind;
  private final boolean numeric;
  private long[] numbers = new long[1];
  private boolean[] nulls = new boolean[1];
  private @Nullable Object[] objects = new Object[1];
  private int size;

  /** Turns a row into the place of its entry: 0 while it is uniform, else -1. */
  private int mask;

  /** How many rows its arrays can take; 0 while it is uniform. */
  private int room;

  public ColumnVector(Column.Kind kind) {
    this.kind = kind;
    numeric =
        switch (kind) {
          case INT, LONG, TIME, DOUBLE -> true;
          case TEXT, BOOLEAN, BYTES, STRUCT, LIST, MAP -> false;
        };
  }

  public Column.Kind kind() {
    return kind;
  }

  public boolean isNumeric() {
    return numeric;
  }

  public int size() {
    return size;
  }

  /** Whether every row is known to equal the first. */
  public boolean isUniform() {
    return mask == 0;
  }

  /** How many rows, from the first, have all the values that there are. */
  public int entries() {
    return isUniform() ? Math.min(1, size) : size;
  }

  public boolean isNull(int row) {
    return numeric ? nulls[row & mask] : objects[row & mask] == null;
  }

  public boolean isNullThroughout() {
    return isUniform() && isNull(0);
  }

  /** Of a numeric column, where it is not null. */
  public long number(int row) {
    return numbers[row & mask];
  }

  /** In the type that a record has it in. */
  public @Nullable Object get(int row) {
    return numeric ? boxed(row) : objects[row & mask];
  }

  /** The same, of a column that is not numeric. */
  public @Nullable Object object(int row) {
    return objects[row & mask];
  }

  private @Nullable Object boxed(int row) {
    if (nulls[row & mask]) {
      return null;
    }
    long number = numbers[row & mask];
    if (kind == Column.Kind.INT) {
      return (int) number;
    }
    return kind == Column.Kind.DOUBLE ? (Object) Double.longBitsToDouble(number) : (Object) number;
  }

  public void addNumber(long number) {
    if (size < room) {
      numbers[size] = number;
      nulls[size++] = false;
    } else {
      addWithoutRoom(number);
    }
  }

  private void addWithoutRoom(long number) {
    if (isUniform() && (size == 0 || (!nulls[0] && numbers[0] == number))) {
      numbers[0] = number;
      nulls[0] = false;
      size++;
    } else {
      reserve(1);
      addNumber(number);
    }
  }

  public void add(@Nullable Object value) {
    if (size < room && !numeric) {
      objects[size++] = value;
    } else {
      repeat(value, 1);
    }
  }

  public void repeat(@Nullable Object value, int rows) {
    if (rows == 0) {
      return;
    } else if (isUniform() && size == 0) {
      setEntry(0, value);
    } else if (!isUniform() || !startsWith(value)) {
      reserve(rows);
      for (int row = size; row < size + rows; row++) {
        setEntry(row, value);
      }
    }
    size += rows;
  }

  /** Adds another's rows, from one up to another. */
  public void addAll(ColumnVector other, int from, int to) {
    if (from == to) {
      return;
    }
    int same = other.isUniform() ? to : isUniform() ? other.endOfRepeats(from, to) : from;
    if (same > from) {
      repeat(other.get(from), same - from);
    }
    if (same < to) {
      reserve(to - same);
      if (numeric) {
        System.arraycopy(other.numbers, same, numbers, size, to - same);
        System.arraycopy(other.nulls, same, nulls, size, to - same);
      } else {
        System.arraycopy(other.objects, same, objects, size, to - same);
      }
      size += to - same;
    }
  }

  /** The first row before {@code to} that differs from the row {@code from}, or else {@code to}. */
  public int endOfRepeats(int from, int to) {
    int row = isUniform() ? to : from + 1;
    while (row < to
        && (numeric
            ? nulls[row] == nulls[from] && numbers[row] == numbers[from]
            : Objects.equals(objects[row], objects[from]))) {
      row++;
    }
    return row;
  }

  public void set(int row, @Nullable Object value) {
    reserve(0);
    setEntry(row, value);
  }

  /** Sets one of the {@link #entries}, and so every row of a uniform vector. */
  public void setEntry(int entry, @Nullable Object value) {
    if (numeric) {
      nulls[entry] = value == null;
      numbers[entry] = value == null ? 0 : bits(value);
    } else {
      objects[entry] = value;
    }
  }

  /** Drops the rows after so many. */
  public void truncate(int rows) {
    size = Math.min(size, rows);
    if (size == 0) {
      mask = 0;
      room = 0;
    }
  }

  /** Gives each row an entry of its own, and makes room for more. */
  public void reserve(int rows) {
    if (isUniform() || size + rows > room) {
      grow(size + rows);
    }
  }

  private void grow(int rows) {
    int filled = isUniform() ? size : 0;
    int length = Math.max(rows, Math.max(16, 2 * size));
    if (numeric) {
      numbers = numbers.length < rows ? Arrays.copyOf(numbers, length) : numbers;
      nulls = nulls.length < rows ? Arrays.copyOf(nulls, length) : nulls;
      Arrays.fill(numbers, 0, filled, numbers[0]);
      Arrays.fill(nulls, 0, filled, nulls[0]);
    } else {
      objects = objects.length < rows ? Arrays.copyOf(objects, length) : objects;
      Arrays.fill(objects, 0, filled, objects[0]);
    }
    mask = -1;
    room = numeric ? numbers.length : objects.length;
  }

  private boolean startsWith(@Nullable Object value) {
    if (!numeric) {
      return Objects.equals(objects[0], value);
    }
    return value == null ? nulls[0] : !nulls[0] && numbers[0] == bits(value);
  }

  private static long bits(Object number) {
    return number instanceof Double real
        ? Double.doubleToRawLongBits(real)
        : ((Number) number).longValue();
  }
}
