package dev.joulebook.ingest.text;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.WrittenTime;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.DoubleSummaryStatistics;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file's times. Where a cell has two meanings, the file's other rows decide, at the cost of
 * one more pass; where they cannot, it is refused.
 */
public final class Dates {
  // 2015 to 2060, as spreadsheets count days.
  private static final Pattern SERIAL = Pattern.compile("(4[2-9]|5[0-7])\\d{3}(\\.\\d+)?");
  private static final LocalDateTime SERIAL_ZERO = LocalDate.of(1899, 12, 30).atStartOfDay();
  private static final double MILLIS_IN_A_DAY = 86_400_000;

  private final TimeCells stamps;
  private final Conventions given;
  private final boolean logged;
  private @Nullable Set<DateOrder> orders;
  private @Nullable Grain grain;
  private @Nullable RepeatedHour repeatedHour;

  /** {@code logged} says that the rows are readings in order of time, rather than requests. */
  public Dates(TimeCells stamps, Conventions given, boolean logged) {
    this.stamps = stamps;
    this.given = given;
    this.logged = logged;
  }

  /** Whether the text is spelt as a time, if not perhaps as one that exists. */
  public static boolean looksLikeTime(String text) {
    if (text.length() > 100 || text.length() < 7) {
      return false;
    }
    return text.matches("(?i)\\d[-+\\d.,:/ TZE]{6,40}(AM|PM|UTC|GMT)?")
        || (text.matches(".*\\d:\\d\\d.*") && isReadable(text));
  }

  /** Unix nanoseconds. {@code dayWillDo} accepts a date alone, as the start of that day. */
  public long read(TimeCells.Stamp stamp, boolean dayWillDo) {
    String text = stamp.text();
    // Unix times, the common case, are the only ones that begin with 1 and ten digits.
    if (text.length() >= 10 && text.charAt(0) == '1' && isDigits(text, 10)) {
      return text.length() <= 19 && isDigits(text, text.length())
          ? Times.fromUnix(Long.parseLong(text))
          : Times.parse(text, null);
    }
    if (isSerial(text)) {
      if (!dayWillDo) {
        requireSerials(text);
      }
    } else if (Times.isUnix(text)) {
      return Times.parse(text, null);
    }
    WrittenTime time = written(text, dayWillDo);
    if (!dayWillDo && time.precision() == ChronoUnit.DAYS) {
      // Some programs leave out a time of exactly midnight.
      if (grain().clocks == 0) {
        throw new BadInputException(
            Words.quote(text) + " has no time of day; write Unix time or 2026-03-02T10:00:00Z");
      }
      time = new WrittenTime(time.local(), null, ChronoUnit.SECONDS);
    }
    if (!dayWillDo && time.precision() == ChronoUnit.MINUTES && grain().lostItsSeconds(logged)) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          Words.quote(text)
              + " has lost its seconds, as times do when a spreadsheet saves them; use the original file, or format the column to show them");
    }
    List<Long> instants = time.instants(given.zone(), text);
    if (instants.size() == 1) {
      return instants.get(0);
    }
    if (repeatedHour == null) {
      repeatedHour = new RepeatedHour(logged);
      repeatedHour.survey(stamps, this::candidates);
    }
    return instants.get(
        repeatedHour
            .pass(stamp)
            .orElseThrow(() -> Times.inClockChange(text, requireNonNull(given.zone()))));
  }

  private static boolean isDigits(String text, int length) {
    for (int i = 0; i < length; i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return true;
  }

  private static boolean isSerial(String text) {
    return text.length() >= 5
        && (text.length() == 5 || text.charAt(5) == '.')
        && text.length() < 40
        && SERIAL.matcher(text).matches();
  }

  private WrittenTime written(String text, boolean dayWillDo) {
    if (isSerial(text)) {
      long millis = Math.round(Double.parseDouble(text) * MILLIS_IN_A_DAY);
      boolean dayAlone = dayWillDo && text.length() == 5;
      return new WrittenTime(
          SERIAL_ZERO.plus(Duration.ofMillis(millis)),
          null,
          dayAlone ? ChronoUnit.DAYS : ChronoUnit.SECONDS);
    }
    if (given.dates() != null) {
      return given.dates().read(text);
    }
    if (!WrittenTime.isOpen(text)) {
      return WrittenTime.read(text);
    }
    if (orders == null) {
      orders = surveyOrders();
    }
    if (orders.size() != 1) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "%s may be day-first or month-first, and no other row tells; say which with --dates dmy or --dates mdy%s"
              .formatted(
                  Words.quote(text),
                  DateOrder.possibleFor(text).contains(DateOrder.YMD) ? " (or ymd)" : ""));
    }
    return orders.iterator().next().read(text);
  }

  private List<Long> candidates(String text) {
    try {
      return isSerial(text) || !Times.isUnix(text)
          ? written(text, false).instants(given.zone(), text)
          : List.of();
    } catch (BadInputException unreadable) {
      return List.of();
    }
  }

  /** A day above 12 tells the order, and so does a log that runs on through midnight. */
  private Set<DateOrder> surveyOrders() {
    Set<DateOrder> fitting = EnumSet.of(DateOrder.DMY, DateOrder.MDY, DateOrder.YMD);
    Set<DateOrder> unbroken = EnumSet.copyOf(fitting);
    Map<String, String> last = new HashMap<>();
    stamps.each(
        stamp -> {
          Set<DateOrder> possible = DateOrder.possibleFor(stamp.text());
          if (!possible.isEmpty()) {
            fitting.retainAll(possible);
            String before = last.put(stamp.track(), stamp.text());
            if (before != null
                && fitting.size() > 1
                && !before.regionMatches(0, stamp.text(), 0, before.indexOf(' ') + 1)) {
              Set<DateOrder> near = EnumSet.copyOf(fitting);
              near.removeIf(order -> !areHoursApart(before, stamp.text(), order));
              if (!near.isEmpty()) {
                unbroken.retainAll(near);
              }
            }
          }
        });
    if (fitting.size() > 1) {
      fitting.retainAll(unbroken);
    }
    return fitting;
  }

  private static boolean areHoursApart(String one, String other, DateOrder order) {
    try {
      return Duration.between(order.read(one).local(), order.read(other).local()).abs().toHours()
          < 12;
    } catch (BadInputException unreadable) {
      return false;
    }
  }

  /**
   * Seconds since boot have the same size as a spreadsheet's days, but move 86,400 times as fast.
   */
  private void requireSerials(String text) {
    Grain seen = grain();
    if (given.dates() != DateOrder.EXCEL && !seen.movesLikeDays(logged)) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          Words.quote(text)
              + " is not a Unix time; if it is a spreadsheet's count of days, say --dates excel, and otherwise log wall-clock time, not an offset");
    }
    // Five decimals of a day are about a second, and eight a millisecond.
    if (logged ? seen.decimals < 5 && seen.repeats > 0 : seen.decimals < 8) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          Words.quote(text)
              + " is a time that a spreadsheet has rounded; use the original file, or show more decimals");
    }
  }

  private Grain grain() {
    if (grain == null) {
      grain = new Grain();
      stamps.each(grain::add);
    }
    return grain;
  }

  private static boolean isReadable(String text) {
    try {
      return WrittenTime.read(text).precision() != ChronoUnit.DAYS;
    } catch (BadInputException unreadable) {
      return unreadable.code() == Code.AMBIGUOUS;
    }
  }

  /** How fine a file's times are, and how they move from row to row. */
  private static final class Grain {
    private static final Pattern WITH_SECONDS =
        Pattern.compile("(?<![-+\\d])\\d\\d?:\\d\\d:\\d\\d");

    final Map<String, String> last = new HashMap<>();
    final DoubleSummaryStatistics serials = new DoubleSummaryStatistics();
    long steps;
    long repeats;
    long leaps;
    long clocks;
    boolean seconds;
    int decimals;

    void add(TimeCells.Stamp stamp) {
      String text = stamp.text();
      String before = last.put(stamp.track(), text);
      steps += before == null ? 0 : 1;
      repeats += text.equals(before) ? 1 : 0;
      clocks += text.indexOf(':') < 0 ? 0 : 1;
      seconds = seconds || WITH_SECONDS.matcher(text).find();
      if (isSerial(text)) {
        double days = Double.parseDouble(text);
        serials.accept(days);
        decimals = Math.max(decimals, text.length() - 6);
        leaps +=
            before != null
                    && isSerial(before)
                    && Math.abs(days - Double.parseDouble(before)) > 1.01 / 24
                ? 1
                : 0;
      }
    }

    /** A meter may well be read once a minute; no request is timed so. */
    boolean lostItsSeconds(boolean readings) {
      return !seconds && (!readings || repeats * 3 > steps);
    }

    boolean movesLikeDays(boolean readings) {
      return decimals > 0
          && leaps * 10 <= steps
          && (readings || serials.getMax() - serials.getMin() < 1);
    }
  }
}
