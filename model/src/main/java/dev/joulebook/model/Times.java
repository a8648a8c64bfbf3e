package dev.joulebook.model;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException.Code;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Instants are Unix nanoseconds in a {@code long}; this converts at the edges. */
public final class Times {
  public static final long SECOND = 1_000_000_000L;
  public static final long MILLISECOND = 1_000_000L;

  // Between 2000 and 2200 the ranges of s, ms, us and ns do not meet, so size gives the unit.
  private static final long FIRST_S = 946_684_800L;
  private static final long LAST_S = 7_258_118_400L;
  private static final long[] UNITS_PER_SECOND = {SECOND, 1_000_000L, 1_000L, 1L};

  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})[-/.](\\d{1,2})[-/.](\\d{1,2})(?:[T_]|,? +)(.*)");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d{1,2})([-/.])(\\d{1,2})[-/.](\\d{4}),? +(.*)");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9})\\d*)?)?\\h*([AP]M)?\\h*"
              + "(Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?",
          Pattern.CASE_INSENSITIVE);

  private Times() {}

  public static long nanos(Instant instant) {
    return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), SECOND), instant.getNano());
  }

  public static Instant instant(long nanos) {
    return Instant.ofEpochSecond(0, nanos);
  }

  public static LocalDate utcDay(long nanos) {
    return LocalDate.ofEpochDay(Math.floorDiv(nanos, 86_400 * SECOND));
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
    if (text.indexOf(':') < 0) {
      return fromDecimal(text);
    }
    try {
      Matcher date = YEAR_FIRST.matcher(text);
      if (date.matches()) {
        LocalDate day = LocalDate.of(number(date, 1), number(date, 2), number(date, 3));
        return onDay(day, date.group(4), text, zone);
      }
      date = YEAR_LAST.matcher(text);
      if (date.matches()) {
        return onDay(yearLast(date, text), date.group(5), text, zone);
      }
    } catch (DateTimeException | ArithmeticException impossible) {
      throw unreadable(text);
    }
    throw unreadable(text);
  }

  private static LocalDate yearLast(Matcher date, String text) {
    int first = number(date, 1);
    int second = number(date, 3);
    if (date.group(2).equals(".") || first > 12 || first == second) {
      return LocalDate.of(number(date, 4), second, first);
    }
    if (second > 12) {
      return LocalDate.of(number(date, 4), first, second);
    }
    throw new BadInputException(
        Code.AMBIGUOUS,
        Words.quote(text) + " may be day-first or month-first; write dates as 2026-03-04");
  }

  private static long onDay(LocalDate day, String clockText, String text, @Nullable ZoneId zone) {
    Matcher clock = CLOCK.matcher(clockText);
    if (!clock.matches() || day.getYear() < 2000 || day.getYear() >= 2200) {
      throw unreadable(text);
    }
    int hour = number(clock, 1);
    if (clock.group(5) != null) {
      hour = hour % 12 + (clock.group(5).equalsIgnoreCase("PM") ? 12 : 0);
    }
    String fraction = requireNonNullElse(clock.group(4), "") + "000000000";
    int nano = Integer.parseInt(fraction.substring(0, 9));
    LocalDateTime local = day.atTime(hour, number(clock, 2), number(clock, 3), nano);
    String offset = clock.group(6);
    if (offset != null) {
      boolean utc = Character.isLetter(offset.charAt(0));
      return nanos(local.toInstant(utc ? ZoneOffset.UTC : ZoneOffset.of(offset)));
    }
    if (zone == null) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          Words.quote(text) + " names no time zone; give one with --tz, such as --tz UTC");
    }
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "%s falls in a daylight-saving change of %s; write the times with their UTC offset"
              .formatted(Words.quote(text), zone));
    }
    return nanos(local.toInstant(offsets.get(0)));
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

  private static int number(Matcher matcher, int group) {
    String digits = matcher.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static BadInputException notUnix(Object value) {
    return new BadInputException(
        Words.quote(value)
            + " is not a Unix time (s, ms, us or ns) between the years 2000 and 2200;"
            + " log wall-clock time, not an offset");
  }

  private static BadInputException unreadable(String text) {
    return new BadInputException(
        Words.quote(text) + " is not a time; write Unix time or 2026-03-02T10:00:00Z");
  }
}
