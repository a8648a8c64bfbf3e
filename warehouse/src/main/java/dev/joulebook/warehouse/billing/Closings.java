package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import java.time.Instant;
import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The months that are closed, and whether another may be. */
final class Closings {
  /** {@code caveats} are the notes that it was closed with; null if format 2 closed it. */
  record Closing(String zone, String boundary, String at, @Nullable List<String> caveats) {}

  private final NavigableMap<YearMonth, Closing> byMonth = new TreeMap<>();

  Closings(Database database) {
    String query =
        "SELECT month, time_zone, closing_boundary, closed_at, max(try_cast(caveats AS JSON) ->> '$[*]') AS caveats FROM closed_lines GROUP BY ALL";
    for (Fields row : database.query(query).named()) {
      byMonth.put(
          YearMonth.parse(row.required("month", row::text)),
          new Closing(
              row.required("time_zone", row::text),
              row.required("closing_boundary", row::text),
              row.required("closed_at", row::text),
              row.raw("caveats") instanceof List<?> notes
                  ? notes.stream().map(String::valueOf).toList()
                  : null));
    }
  }

  @Nullable Closing of(Period period) {
    return period.month() == null ? null : byMonth.get(period.month());
  }

  Optional<Closing> last() {
    return Optional.ofNullable(byMonth.lastEntry()).map(Map.Entry::getValue);
  }

  /**
   * The closed months whose changes a period carries: all of them if it is the first open month.
   */
  Map<YearMonth, Closing> adjustedIn(Period period) {
    return !byMonth.isEmpty() && byMonth.lastKey().plusMonths(1).equals(period.month())
        ? byMonth
        : Map.of();
  }

  void requireClosable(Period period, Instant now) {
    YearMonth month = requireNonNull(period.month());
    Closing frozen = of(period);
    if (frozen != null) {
      throw new BadInputException(
          "%s was closed at %s; what has changed since is an adjustment to the next open month"
              .formatted(month, frozen.at()));
    }
    if (now.isBefore(period.to())) {
      throw new BadInputException(
          "%s is not over; close it after %s".formatted(period, period.to()));
    }
    Closing last = last().orElse(null);
    if (last != null && !last.zone().equals(period.zoneName())) {
      throw new BadInputException(
          "earlier months were closed in the zone %s, so in another some hours would be billed twice or never; leave out --tz"
              .formatted(last.zone()));
    }
    if (last != null && month.isAfter(byMonth.lastKey().plusMonths(1))) {
      throw new BadInputException(
          "months close in order, so that adjustments have a next one; close %s first"
              .formatted(byMonth.lastKey().plusMonths(1)));
    }
  }
}
