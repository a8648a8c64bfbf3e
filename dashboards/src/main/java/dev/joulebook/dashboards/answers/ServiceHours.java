package dev.joulebook.dashboards.answers;

import java.time.temporal.ChronoUnit;
import dev.joulebook.warehouse.Database;
import java.time.Duration;
import dev.joulebook.model.Fields;
import java.time.Instant;
import dev.joulebook.warehouse.decisions.MacroCall;
import org.jspecify.annotations.Nullable;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.model.Times;
import java.time.ZoneOffset;

/** The whole UTC hours that an answer about services covers. {@code to} is exclusive. */
public record ServiceHours(Instant from, Instant to) {
  private static final Duration LONGEST_DEFAULT = Duration.ofDays(30);

  /** Widened to whole hours. */
  public static ServiceHours of(Period period) {
    return new ServiceHours(period.from().truncatedTo(ChronoUnit.HOURS), period.to().plus(Duration.ofHours(1).minusNanos(1)).truncatedTo(ChronoUnit.HOURS));
  }

  /** From the first to the last hour with calls, but at most the last thirty days of those. */
  public static ServiceHours ofTraffic(Database database, @Nullable String service) {
    Fields span =
        database
            .query(
                """
                SELECT epoch_ns(min(hour)) AS first, epoch_ns(max(hour)) AS last FROM _service_hours
                WHERE busy AND %s AND epoch_us(hour) <= epoch_us(now())
                """.formatted(service == null ? "true" : "service = " + Sql.literal(service)))
            .named().get(0);
    Long first = span.total("first");
    Long last = span.total("last");
    Instant to = (last == null ? Instant.now().truncatedTo(ChronoUnit.HOURS) : Times.instant(last)).plus(Duration.ofHours(1));
    Instant earliest = to.minus(LONGEST_DEFAULT);
    return new ServiceHours(first == null || Times.instant(first).isBefore(earliest) ? earliest : Times.instant(first), to);
  }

  /** A call of a macro whose first arguments are the two times. */
  String call(String macro) {
    return MacroCall.of(macro, from, to).query();
  }

  @Override
  public String toString() {
    return new Period(from, to, ZoneOffset.UTC, null).toString();
  }
}
