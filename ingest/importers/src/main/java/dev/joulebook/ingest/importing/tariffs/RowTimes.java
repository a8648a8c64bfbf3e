package dev.joulebook.ingest.importing.tariffs;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.Conventions;
import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.TimeCells;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads when the rows of a series begin and end: from a column each, or from one that has both. */
final class RowTimes {
  /** A row's times as written; one may be missing. */
  record Written(long line, String site, @Nullable String from, @Nullable String to) {}

  /** As ENTSO-E writes it: 01.03.2026 00:00 - 01.03.2026 01:00. */
  private static final Pattern RANGE =
      Pattern.compile("(.{6,30}\\d:\\d\\d.{0,12}?) [-\u2013] (.{6,30}\\d:\\d\\d.{0,12})");

  private static final Pattern ZONE_NAME = Pattern.compile(" \\((CES?T|EES?T|WES?T|UTC)\\)$");
  private static final Pattern UTC =
      Pattern.compile("(?i)(?<![a-z])(utc|gmt)(?![a-z]| ?[-+] ?\\d)");
  private static final long HOUR = 3600 * Times.SECOND;

  private final ZoneId zone;
  private final Dates dates;
  private final Dates wallClock;

  /** {@code header} is that of the column of times, which may say that they are in UTC. */
  RowTimes(List<Written> rows, String header, Conventions given) {
    ZoneId stated = UTC.matcher(header).find() ? ZoneOffset.UTC : given.zone();
    zone = requireNonNullElse(stated, ZoneOffset.UTC);
    TimeCells stamps =
        visitor ->
            rows.forEach(
                row -> {
                  Optional.ofNullable(row.from())
                      .ifPresent(text -> visitor.accept(stamp(row, 0, text)));
                  Optional.ofNullable(row.to())
                      .ifPresent(text -> visitor.accept(stamp(row, 1, text)));
                });
    dates = new Dates(stamps, new Conventions(stated, given.decimal(), given.dates(), null), true);
    wallClock =
        new Dates(
            stamps, new Conventions(ZoneOffset.UTC, given.decimal(), given.dates(), null), true);
  }

  static Written written(long line, String site, Fields row) {
    String from = onDay(row.text("day"), row.text("valid_from"));
    String to = row.text("valid_to");
    Matcher range = RANGE.matcher(requireNonNullElse(from, ""));
    if (to == null && range.matches()) {
      return new Written(line, site, bare(range.group(1)), bare(range.group(2)));
    }
    if (from == null && to == null) {
      throw Fields.missing("valid_from");
    }
    return new Written(line, site, from, to);
  }

  private static String bare(String time) {
    return ZONE_NAME.matcher(time).replaceFirst(" $1");
  }

  private static @Nullable String onDay(@Nullable String day, @Nullable String time) {
    if (day == null || time == null) {
      return time == null ? day : time;
    }
    return time.matches("\\d\\d?:.*") ? day + " " + time : time;
  }

  ZoneId zone() {
    return zone;
  }

  @Nullable Long from(Written row) {
    return row.from() == null ? null : (Long) dates.read(stamp(row, 0, row.from()), true);
  }

  @Nullable Long to(Written row, @Nullable Long from) {
    if (row.to() == null) {
      return null;
    }
    if (from != null && row.from() != null && isLocal(row.to())) {
      // At a clock change, the end of an hour is often written by the clock of its start.
      long length =
          wallClock.read(stamp(row, 1, row.to()), true)
              - wallClock.read(stamp(row, 0, row.from()), true);
      if (length > 0 && length <= HOUR) {
        return from + length;
      }
    }
    return dates.read(stamp(row, 1, row.to()), true);
  }

  private static boolean isLocal(String time) {
    return time.matches(".*[ T]\\d\\d?:\\d\\d(:\\d\\d)?( ?[AP]M)?");
  }

  private static TimeCells.Stamp stamp(Written row, int column, String text) {
    return new TimeCells.Stamp(row.line(), column, row.site(), text);
  }
}
