package dev.joulebook.ingest.importing.calls;

import dev.joulebook.ingest.importing.calls.Vocabulary.Key;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import java.math.BigDecimal;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The values that one record has for a {@link Vocabulary}: texts, numbers and booleans. */
public final class Attributes {
  private final @Nullable Object[] values;

  Attributes(int size) {
    values = new Object[size];
  }

  /** Leaves out what loggers write for no value. */
  public void set(int position, @Nullable Object value) {
    boolean none =
        value instanceof String text
            && (text.isBlank() || text.equals("-") || text.equals("None") || text.equals("null"));
    values[position] = none ? null : value;
  }

  public boolean has(Key key) {
    return first(key) != null;
  }

  public @Nullable String text(Key key) {
    Object value = first(key);
    return value == null ? null : value.toString();
  }

  /** Takes each name from {@code shared} where this record lacks it. */
  public @Nullable String text(Key key, Attributes shared) {
    for (int position : key.positions()) {
      Object value = values[position] != null ? values[position] : shared.values[position];
      if (value != null) {
        return value.toString();
      }
    }
    return null;
  }

  public boolean isTrue(Key key) {
    String text = text(key);
    return "true".equalsIgnoreCase(text) || "t".equals(text);
  }

  /** Null also for a value that is no finite number. */
  public @Nullable Double number(Key key) {
    Object value = first(key);
    Double number =
        value instanceof Number given
            ? (Double) given.doubleValue()
            : value instanceof String text
                ? Numbers.decimal(text.strip()).map(BigDecimal::doubleValue).orElse(null)
                : null;
    return number != null && Double.isFinite(number) ? number : null;
  }

  /** Throws for a value that is there, and is no count. */
  public @Nullable Integer count(Key key) {
    if (!has(key)) {
      return null;
    }
    Double number = number(key);
    if (number == null || number < 0 || number != number.intValue()) {
      throw new BadInputException(nameOf(key) + " is not a count; give a whole number from 0");
    }
    return number.intValue();
  }

  /** Throws unless the value is a time. {@code zone} is for one that names none. */
  public long time(Key key, ZoneId zone) {
    String text = text(key);
    if (text == null) {
      throw Fields.missing(nameOf(key));
    }
    try {
      return Times.parse(text.strip(), zone);
    } catch (BadInputException bad) {
      throw new BadInputException(bad.code(), nameOf(key) + " " + bad.reason());
    }
  }

  private @Nullable Object first(Key key) {
    for (int position : key.positions()) {
      if (values[position] != null) {
        return values[position];
      }
    }
    return null;
  }

  private String nameOf(Key key) {
    for (int i = 0; i < key.positions().length; i++) {
      if (values[key.positions()[i]] != null) {
        return key.names().get(i);
      }
    }
    return key.names().get(0);
  }
}
