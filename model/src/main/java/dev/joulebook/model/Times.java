package dev.joulebook.model;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException.Code;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Instants are Unix nanoseconds in a {@code long}; this converts at the edges. */
public final class Times {
  public static final long SECOND = 1_000_000_000L;
  public static final long MILLISECOND = 1_000_000L;
  public static final long DAY = 86_400 * SECOND;

  // Between 2000 and 2200 the ranges of s, ms, us and ns do not meet, so size gives the unit.
  private static final long FIRST_S = 946_684_800L;
  private static final long LAST_S = 7_258_118_400L;
  private static final long[] UNITS_PER_SECOND = {SECOND, 1_000_000L, 1_000L, 1L};

  /** The first instant that an event can have. */
  public static final long BEGINNING = FIRST_S * SECOND;

  /** The first instant that no event can have. */
  public static final long END = LAST_S * SECOND;

  private Times() {}

  public static long nanos(Instant instant) {
    return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), SECOND), instant.getNano());
  }

  public static Instant instant(long nanos) {
    return Instant.ofEpochSecond(0, nanos);
  }

  public static LocalDate utcDay(long nanos) {
    return LocalDate.ofEpochDay(Math.floorDiv(nanos, DAY));
  }

  public static double seconds(long nanos) {
    return nanos / 1e9;
  }

  /** Reads Unix seconds, milliseconds, microseconds or nanoseconds. */
  public static long fromUnix(long value) {
    for (long perSecond : UNITS_PER_SECOND) {
      if (value >= FIRST_S * perSecond && value < LAST_S * perSecond) {
        return value * (SECOND / perSecond);
      }
    }
    throw notUnix(value);
  }

  /**
   * Reads a Unix time or a date with a time of day.
   *
   * @param zone the zone of times that name none; null refuses them
   */
  public static long parse(String text, @Nullable ZoneId zone) {
    if (isUnix(text)) {
      return fromDecimal(text);
    }
    WrittenTime time = WrittenTime.read(text);
    if (time.precision() == ChronoUnit.DAYS) {
      throw unreadable(text);
    }
    List<Long> instants = time.instants(zone, text);
    if (instants.size() > 1) {
      throw inClockChange(text, requireNonNull(zone));
    }
    return instants.get(0);
  }

  /**
   * Like {@link #parse}, and reads a date alone as the start of that day, in the zone or else in
   * UTC.
   */
  public static long parseDayOrTime(String text, @Nullable ZoneId zone) {
    return isUnix(text) || text.indexOf(':') >= 0
        ? parse(text, zone)
        : WrittenTime.read(text).instants(zone, text).get(0);
  }

  /** Whether the text is spelt as a number rather than as a date. */
  public static boolean isUnix(String text) {
    return text.indexOf(':') < 0
        && !WrittenTime.isCompact(text)
        && Numbers.decimal(text).isPresent();
  }

  /** The refusal of a local time that daylight saving skips or repeats. */
  public static BadInputException inClockChange(String text, ZoneId zone) {
    return new BadInputException(
        Code.AMBIGUOUS,
        "%s falls in a daylight-saving change of %s; write the times with their UTC offset, or if the clock never changed give that as --tz +01:00"
            .formatted(Words.quote(text), zone));
  }

  private static long fromDecimal(String text) {
    BigDecimal value = Numbers.decimal(text).orElseThrow(() -> unreadable(text));
    if (text.contains("E+") && value.precision() <= 6) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          Words.quote(text) + " is a time that a spreadsheet has rounded; use the original file");
    }
    double size = value.doubleValue();
    for (long perSecond : UNITS_PER_SECOND) {
      if (size >= (double) (FIRST_S * perSecond) && size < (double) (LAST_S * perSecond)) {
        return value
            .multiply(BigDecimal.valueOf(SECOND / perSecond))
            .setScale(0, RoundingMode.HALF_EVEN)
            .longValue();
      }
    }
    throw notUnix(text);
  }

  private static BadInputException notUnix(Object value) {
    return new BadInputException(
        Words.quote(value)
            + " is not a Unix time (s, ms, us or ns) between the years 2000 and 2200;"
            + " log wall-clock time, not an offset");
  }

  static BadInputException unreadable(String text) {
    return new BadInputException(
        Words.quote(text) + " is not a time; write Unix time or 2026-03-02T10:00:00Z");
  }
}
