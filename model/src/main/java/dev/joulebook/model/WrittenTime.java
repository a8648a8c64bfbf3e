package dev.joulebook.model;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException.Code;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date and time as it is written, before a zone is applied. An event's times may be spelt in any
 * of these ways, so the reader of events needs them wherever it runs.
 *
 * @param offset null where the text names none
 */
public record WrittenTime(LocalDateTime local, @Nullable ZoneOffset offset, ChronoUnit precision) {
  public static final DateTimeFormatter DAY_FIRST = date("d M [uuuu][uu]");
  public static final DateTimeFormatter MONTH_FIRST = date("M d [uuuu][uu]");
  public static final DateTimeFormatter YEAR_FIRST = date("uu M dd");

  private static final List<DateTimeFormatter> UNMISTAKABLE =
      List.of(date("uuuu M d"), date("uuuu MMM d"), date("d MMM [uuuu][uu]"), date("MMM d uuuu"));
  private static final DateTimeFormatter TIME_OF_DAY =
      new DateTimeFormatterBuilder()
          .appendPattern("H:mm[:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Map<String, String> GERMAN_MONTHS =
      Map.of("m\u00e4r", "mar", "mrz", "mar", "mai", "may", "okt", "oct", "dez", "dec");

  // These only cut a text into a date's three parts and the rest, whatever separates them.
  private static final int LONGEST = 100;
  private static final String REST = "(?:(?:[T_:]|,? +(?:at |- )?)(?<rest>.*))?";
  private static final String PART =
      "(\\d{1,4}(?!\\d)|\\p{L}{3})(?:st|nd|rd|th|(?<=\\p{L})\\p{L}*+)?[-/., ]*+";
  private static final Pattern PARTS =
      pattern(
          "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\\.?,? +)?"
              + PART
              + PART
              + "(\\d{4}|\\d\\d?(?!:)|(?<=\\d[-/.]|[-/.]\\p{L}{3}[-/.])\\d\\d?)(?:st|nd|rd|th)?"
              + REST);
  private static final Pattern ALL_NUMBERS =
      pattern("(\\d\\d?)[-/.] ?(\\d\\d?)[-/.] ?(\\d{4}|\\d\\d)" + REST);
  private static final Pattern COMPACT =
      pattern(
          "(2[01]\\d\\d)(\\d\\d)(\\d\\d)(?:[-T_ ]?(\\d\\d)(\\d\\d)(\\d\\d.*)|[T_ ]+(\\d\\d?:.*))?");
  private static final Pattern YEAR_AFTER_CLOCK =
      pattern("(\\D+\\d\\d?\\D*) (\\d\\d?:.*) (\\d{4})");
  private static final Pattern CLOCK =
      pattern(
          "(\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?)(?:(?<=[.,]\\d{9})\\d+)?\\h*(?:([AP])\\.?M\\.?)?\\h*([A-Z]{1,4})?\\h*([+-]\\d\\d?(?::?\\d\\d)?)?(?:\\h*[\\[(][^\\])]*[\\])])?");

  // Only abbreviations that mean one thing: CST, IST and BST each mean several.
  private static final Map<String, Integer> ZONE_HOURS =
      Map.ofEntries(
          Map.entry("Z", 0),
          Map.entry("UTC", 0),
          Map.entry("GMT", 0),
          Map.entry("CET", 1),
          Map.entry("CEST", 2),
          Map.entry("EET", 2),
          Map.entry("EEST", 3),
          Map.entry("JST", 9),
          Map.entry("EST", -5),
          Map.entry("EDT", -4),
          Map.entry("PST", -8),
          Map.entry("PDT", -7));

  /** Whether the text is a date without separators, such as 20260302-100000, and no Unix time. */
  public static boolean isCompact(String text) {
    int length = text.length();
    return text.startsWith("20")
        && (length == 8 || length == 14 || (length > 8 && "-T_ ".indexOf(text.charAt(8)) >= 0))
        && COMPACT.matcher(text).matches()
        && !text.matches("\\d+\\.\\d*");
  }

  /**
   * The days that a date of numbers alone may be, by the order that gives each; none for any other
   * spelling.
   */
  public static Map<DateTimeFormatter, LocalDate> possibleDays(String text) {
    Matcher date = ALL_NUMBERS.matcher(text);
    if (text.length() > LONGEST || !date.matches()) {
      return Map.of();
    }
    Map<DateTimeFormatter, LocalDate> days = new HashMap<>();
    for (DateTimeFormatter order : List.of(DAY_FIRST, MONTH_FIRST, YEAR_FIRST)) {
      // A two-digit year is taken only where it is one in which such logs are written.
      day(date, order)
          .filter(
              day ->
                  date.group(3).length() == 4
                      ? isKept(day.getYear())
                      : day.getYear() >= 2020 && day.getYear() < 2040)
          .ifPresent(day -> days.put(order, day));
      if (days.containsKey(DAY_FIRST) && text.charAt(date.end(1)) == '.') {
        break;
      }
    }
    return days;
  }

  /** Whether the text could be more than one day. */
  public static boolean isOpen(String text) {
    return Set.copyOf(possibleDays(text).values()).size() > 1;
  }

  /** Refuses a date that could be more than one day. */
  public static WrittenTime read(String text) {
    Map<DateTimeFormatter, LocalDate> days = possibleDays(text);
    if (Set.copyOf(days.values()).size() > 1) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          Words.quote(text) + " may be day-first or month-first; write dates as 2026-03-04");
    }
    return read(text, days.keySet()).orElseThrow(() -> noDay(text));
  }

  /** Empty for a date of numbers alone that is a day in none of these orders. */
  public static Optional<WrittenTime> read(String text, Set<DateTimeFormatter> orders) {
    if (text.length() > LONGEST) {
      throw Times.unreadable(text);
    }
    Matcher numbers = ALL_NUMBERS.matcher(text);
    if (numbers.matches()) {
      // Clocks that were never set show 1970, or the last hours of 1969.
      String year = numbers.group(3);
      if (year.length() == 4 ? !isKept(Integer.parseInt(year)) : year.matches("69|70")) {
        throw outOfRange(text);
      }
      return read(numbers, orders, text);
    }
    Matcher parts = PARTS.matcher(inUsualOrder(text));
    if (parts.matches()) {
      return Optional.of(read(parts, UNMISTAKABLE, text).orElseThrow(() -> noDay(text)));
    }
    if (CLOCK.matcher(text).matches()) {
      throw new BadInputException(
          Words.quote(text)
              + " has no date; write it as 2026-03-02T10:00:00Z, or name a log's column of dates with --map date=COLUMN");
    }
    throw Times.unreadable(text);
  }

  private static Optional<WrittenTime> read(
      Matcher parts, Collection<DateTimeFormatter> spellings, String text) {
    return spellings.stream()
        .flatMap(spelling -> day(parts, spelling).stream())
        .findFirst()
        .map(day -> on(day, parts.group("rest"), text));
  }

  /**
   * The instants that this may be, in order: two in the hour that daylight saving repeats.
   *
   * @param zone for a time that names none; a date alone is otherwise taken in UTC
   */
  public List<Long> instants(@Nullable ZoneId zone, String text) {
    if (offset != null) {
      return List.of(Times.nanos(local.toInstant(offset)));
    }
    if (precision == ChronoUnit.DAYS) {
      return List.of(
          Times.nanos(
              local
                  .toLocalDate()
                  .atStartOfDay(requireNonNullElse(zone, ZoneOffset.UTC))
                  .toInstant()));
    }
    if (zone == null) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          Words.quote(text) + " names no time zone; give one with --tz, such as --tz UTC");
    }
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.isEmpty()) {
      throw Times.inClockChange(text, zone);
    }
    return offsets.stream().map(each -> Times.nanos(local.toInstant(each))).toList();
  }

  /** The text with separators in its date, and its year before its time of day. */
  private static String inUsualOrder(String text) {
    Matcher compact = COMPACT.matcher(text);
    if (!compact.matches()) {
      Matcher late = YEAR_AFTER_CLOCK.matcher(text);
      return late.matches() ? late.replaceFirst("$1 $3 $2") : text;
    }
    return compact.replaceFirst(
        compact.group(4) != null
            ? "$1-$2-$3 $4:$5:$6"
            : compact.group(7) != null ? "$1-$2-$3 $7" : "$1-$2-$3");
  }

  private static boolean isKept(int year) {
    return year >= 2000 && year < 2200;
  }

  private static BadInputException outOfRange(String text) {
    return new BadInputException(
        Words.quote(text)
            + " is outside the years 2000 to 2199; check that the clock which wrote it was set");
  }

  private static BadInputException noDay(String text) {
    return text.matches("[^:]*\\d{4}.*") ? noSuchTime(text) : Times.unreadable(text);
  }

  private static BadInputException noSuchTime(String text) {
    return new BadInputException(
        Words.quote(text) + " is not a time that exists; write it as 2026-03-02T10:00:00Z");
  }

  private static Optional<LocalDate> day(Matcher parts, DateTimeFormatter spelling) {
    String date = part(parts, 1) + " " + part(parts, 2) + " " + parts.group(3);
    ParsePosition end = new ParsePosition(0);
    return Optional.ofNullable(
            (LocalDate) spelling.toFormat(LocalDate::from).parseObject(date, end))
        .filter(day -> end.getIndex() == date.length());
  }

  private static String part(Matcher parts, int group) {
    String part = parts.group(group).toLowerCase(Locale.ROOT);
    return GERMAN_MONTHS.getOrDefault(part, part);
  }

  private static WrittenTime on(LocalDate day, @Nullable String clockText, String text) {
    if (!isKept(day.getYear())) {
      throw outOfRange(text);
    }
    if (clockText == null) {
      return new WrittenTime(day.atStartOfDay(), null, ChronoUnit.DAYS);
    }
    Matcher clock = CLOCK.matcher(clockText);
    if (!clock.matches()) {
      throw Times.unreadable(text);
    }
    try {
      LocalTime time = LocalTime.parse(clock.group(1).replace(',', '.'), TIME_OF_DAY);
      if (clock.group(2) != null) {
        time = time.with(ChronoField.AMPM_OF_DAY, clock.group(2).equalsIgnoreCase("P") ? 1 : 0);
      }
      return new WrittenTime(
          day.atTime(time),
          offset(clock, text),
          clock.group(1).length() <= 5 ? ChronoUnit.MINUTES : ChronoUnit.SECONDS);
    } catch (DateTimeException impossible) {
      throw noSuchTime(text);
    }
  }

  private static @Nullable ZoneOffset offset(Matcher clock, String text) {
    if (clock.group(4) != null) {
      return ZoneOffset.of(clock.group(4).replaceFirst("^([+-])(\\d:\\d\\d)$", "$10$2"));
    }
    if (clock.group(3) == null) {
      return null;
    }
    Integer hours = ZONE_HOURS.get(clock.group(3).toUpperCase(Locale.ROOT));
    if (hours == null) {
      throw new BadInputException(
          Words.quote(text)
              + " ends in no zone that has one meaning; write its UTC offset, such as +01:00");
    }
    return ZoneOffset.ofHours(hours);
  }

  private static DateTimeFormatter date(String pattern) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern)
        .toFormatter(Locale.US)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
  }
}
