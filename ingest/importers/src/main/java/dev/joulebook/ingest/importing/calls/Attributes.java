package dev.joulebook.ingest.importing.calls;

import dev.joulebook.ingest.importing.calls.Vocabulary.Term;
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

  public boolean has(Term term) {
    return first(term) != null;
  }

  public @Nullable String text(Term term) {
    Object value = first(term);
    return value == null ? null : value.toString();
  }

  /** Takes each name from {@code shared} where this record lacks it. */
  public @Nullable String text(Term term, Attributes shared) {
    for (int position : term.positions()) {
      Object value = values[position] != null ? values[position] : shared.values[position];
      if (value != null) {
        return value.toString();
      }
    }
    return null;
  }

  public boolean isTrue(Term term) {
    String text = text(term);
    return "true".equalsIgnoreCase(text) || "t".equals(text);
  }

  /** Null also for a value that is no finite number. */
  public @Nullable Double number(Term term) {
    Object value = first(term);
    Double number =
        value instanceof Number given
            ? (Double) given.doubleValue()
            : value instanceof String text
                ? Numbers.decimal(text.strip()).map(BigDecimal::doubleValue).orElse(null)
                : null;
    return number != null && Double.isFinite(number) ? number : null;
  }

  /** Throws for a value that is there, and is no count. */
  public @Nullable Integer count(Term term) {
    if (!has(term)) {
      return null;
    }
    Double number = number(term);
    if (number == null || number < 0 || number != number.intValue()) {
      throw new BadInputException(nameOf(term) + " is not a count; give a whole number from 0");
    }
    return number.intValue();
  }

  /** Throws unless the value is a time. {@code zone} is for one that names none. */
  public long time(Term term, ZoneId zone) {
    String text = text(term);
    if (text == null) {
      throw Fields.missing(nameOf(term));
    }
    try {
      return Times.parse(text.strip(), zone);
    } catch (BadInputException bad) {
      throw new BadInputException(bad.code(), nameOf(term) + " " + bad.reason());
    }
  }

  private @Nullable Object first(Term term) {
    for (int position : term.positions()) {
      if (values[position] != null) {
        return values[position];
      }
    }
    return null;
  }

  private String nameOf(Term term) {
    for (int i = 0; i < term.positions().length; i++) {
      if (values[term.positions()[i]] != null) {
        return term.names().get(i);
      }
    }
    return term.names().get(0);
  }
}
