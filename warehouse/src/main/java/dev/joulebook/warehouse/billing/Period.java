package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The time that a statement covers.
 *
 * @param to exclusive
 * @param month null unless it is one calendar month, which may be closed
 */
public record Period(Instant from, Instant to, ZoneId zone, @Nullable YearMonth month) {
  public Period {
    if (!from.isBefore(to)) {
      throw new BadInputException(
          "--to is not after --from; it is the first instant that is left out");
    }
  }

  public static Period of(YearMonth month, ZoneId zone) {
    return new Period(
        month.atDay(1).atStartOfDay(zone).toInstant(),
        month.plusMonths(1).atDay(1).atStartOfDay(zone).toInstant(),
        zone,
        month);
  }

  /** Each is a date, which stands for its start, or a time. */
  public static Period between(String from, String to, ZoneId zone) {
    return new Period(instant("--from", from, zone), instant("--to", to, zone), zone, null);
  }

  /** From a start until an end or now, else a month, as they were typed; empty if none was. */
  public static Optional<Period> typed(
      @Nullable String month, @Nullable String from, @Nullable String to, ZoneId zone) {
    return from != null
        ? Optional.of(between(from, requireNonNullElse(to, Instant.now().toString()), zone))
        : Optional.ofNullable(month).map(text -> of(month(text), zone));
  }

  public static YearMonth month(String text) {
    try {
      YearMonth month = YearMonth.parse(text.strip());
      if (month.getYear() >= 2000 && month.getYear() < 2200) {
        return month;
      }
    } catch (DateTimeException unreadable) {
      // Reported below.
    }
    throw new BadInputException(Words.quote(text) + " is not a month; write it as 2026-11");
  }

  /**
   * The month of the newest reading, hold or call that is not in the future, else the present one.
   */
  public static YearMonth latestMonth(Database database, ZoneId zone) {
    return latestMonth(database, zone, true);
  }

  /** The same, of readings and holds alone. */
  public static YearMonth latestMonthOfHardware(Database database, ZoneId zone) {
    return latestMonth(database, zone, false);
  }

  private static YearMonth latestMonth(Database database, ZoneId zone, boolean withCalls) {
    Long hour =
        database
            .query(
                """
                SELECT epoch_ns(max(hour)) AS newest FROM (
                  SELECT hour FROM _host_hours WHERE coverage > 0 OR len(flags) > 0
                  UNION ALL SELECT make_timestamp_ns(epoch_ns(valid_to) - 1) FROM _holds WHERE valid_to > valid_from
                  UNION ALL SELECT hour FROM _service_hours WHERE busy AND %s)
                WHERE epoch_us(hour) <= epoch_us(now())
                """
                    .formatted(withCalls))
            .named()
            .get(0)
            .total("newest");
    return hour == null ? YearMonth.now(zone) : YearMonth.from(Times.instant(hour).atZone(zone));
  }

  /** The month before; for a month that is not over, as much of it as has passed of this one. */
  public Optional<Period> before(Instant now) {
    if (month == null || !now.isAfter(from)) {
      return Optional.empty();
    }
    Period whole = of(month.minusMonths(1), zone);
    Instant end = whole.from.plus(Duration.between(from, now));
    return Optional.of(
        now.isBefore(to) && end.isBefore(whole.to)
            ? new Period(whole.from, end, zone, null)
            : whole);
  }

  /** Its part of one of its days. */
  public Period within(LocalDate day) {
    Instant start = day.atStartOfDay(zone).toInstant();
    Instant end = day.plusDays(1).atStartOfDay(zone).toInstant();
    return new Period(start.isAfter(from) ? start : from, end.isBefore(to) ? end : to, zone, null);
  }

  /** The zone under a name that DuckDB knows: its zones have no offsets such as +02:00. */
  String zoneName() {
    if (!(zone.normalized() instanceof ZoneOffset offset)) {
      return zone.getId();
    }
    int seconds = offset.getTotalSeconds();
    if (seconds % 3600 != 0 || seconds < -12 * 3600 || seconds > 14 * 3600) {
      throw new BadInputException(
          "--tz " + zone + " cannot be used for a statement; name a place, such as Asia/Kolkata");
    }
    return seconds == 0 ? "UTC" : String.format(Locale.ROOT, "Etc/GMT%+d", -seconds / 3600);
  }

  @Override
  public String toString() {
    String span = month != null ? month.toString() : local(from) + " to " + local(to);
    return span + " (" + (zoneName().equals("UTC") ? "UTC" : zone.getId()) + ")";
  }

  private String local(Instant instant) {
    return instant.atZone(zone).toLocalDateTime().toString().replace('T', ' ');
  }

  private static Instant instant(String option, String text, ZoneId zone) {
    try {
      if (text.strip().matches("2[01]\\d\\d-\\d\\d-\\d\\d")) {
        return LocalDate.parse(text.strip()).atStartOfDay(zone).toInstant();
      }
      return Times.instant(Times.parse(text.strip(), zone));
    } catch (DateTimeException noSuchDay) {
      throw new BadInputException(
          option + " " + Words.quote(text) + " is not a day of the calendar");
    } catch (BadInputException bad) {
      throw bad.at(option);
    }
  }
}
