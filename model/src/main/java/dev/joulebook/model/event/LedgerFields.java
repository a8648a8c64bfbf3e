package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import java.util.Locale;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The checks that the events of the fleet's ledger share. */
final class LedgerFields {
  /** A longer one is likely a mistyped year, and would have every hour of it settled. */
  private static final long LONGEST_HOLD_NANOS = 366 * Times.DAY;

  private LedgerFields() {}

  /** A misspelt price would otherwise be left out, and the bill be too low with no sign. */
  static <T> T readStrictly(Class<T> record, Fields fields) {
    EventSchema schema = EventSchema.of(record);
    for (String name : new TreeSet<>(fields.names())) {
      if (!schema.names().contains(name) && fields.raw(name) != null) {
        throw new BadInputException(
            Code.BAD_CONTRACT,
            "the event %s has no field %s; did you mean %s?"
                .formatted(schema.type(), Words.quote(name), Words.nearest(name, schema.names())));
      }
    }
    return schema.read(fields).toRecord(record);
  }

  static void requireOrder(long validFrom, @Nullable Long validTo) {
    if (validTo != null && validTo < validFrom) {
      throw new BadInputException("valid_to is before valid_from; correct one of them");
    }
  }

  static void requireHoldLength(long validFrom, long validTo) {
    requireOrder(validFrom, validTo);
    if (validTo - validFrom > LONGEST_HOLD_NANOS) {
      throw new BadInputException("the hold lasts over a year; split it, or use an assignment");
    }
  }

  static void requireWithin(String name, @Nullable Double value, double least, double most) {
    if (value != null && !(value >= least && value <= most)) {
      throw new BadInputException(
          "%s is %s, and must be from %s to %s; check its unit"
              .formatted(name, value, Numbers.rounded(least), Numbers.rounded(most)));
    }
  }

  /** In upper case. {@code priced} says that the event has a price. */
  static @Nullable String currency(@Nullable String code, boolean priced) {
    if (code == null && priced) {
      throw new BadInputException(
          Code.BAD_CONTRACT, "a price needs a currency; give one, such as USD");
    }
    if (code != null && !code.matches("[A-Za-z]{3}")) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          "currency is %s; give a three-letter code such as USD".formatted(Words.quote(code)));
    }
    return code == null ? null : code.toUpperCase(Locale.ROOT);
  }
}
