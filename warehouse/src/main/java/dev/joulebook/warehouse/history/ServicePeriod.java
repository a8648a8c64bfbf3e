package dev.joulebook.warehouse.history;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Service;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.query.Sql;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a service's history.
 *
 * @param to exclusive
 */
public record ServicePeriod(String service, Instant from, Instant to) {
  /**
   * Calls are taken for all the traffic if they have this share of the servers' own token counts.
   */
  public static final double LEAST_SEEN = 0.95;

  /** Whole weeks, so that weekends weigh as they should. */
  private static final Duration USUAL_LENGTH = Duration.ofDays(28);

  /**
   * Without {@code to}, it ends with the service's last call. Without {@code from}, it lasts four
   * weeks, or begins with the first call. A time without an offset is in UTC.
   */
  public static ServicePeriod of(
      Database database, String service, @Nullable String from, @Nullable String to) {
    Period asked =
        Period.between(
            requireNonNullElse(from, Times.instant(Times.BEGINNING).toString()),
            requireNonNullElse(to, Times.instant(Times.END - Times.SECOND).toString()),
            ZoneOffset.UTC);
    Fields known =
        database
            .query(
                """
                SELECT epoch_ns(min(minute)) AS first, epoch_ns(max(minute) + INTERVAL 1 MINUTE) AS last
                FROM service_minutes WHERE service = ? AND (calls > 0 OR mean_concurrency > 0)
                """,
                service)
            .named()
            .get(0);
    if (known.raw("first") == null) {
      throw unknown(database, service);
    }
    Instant first = Times.instant(known.required("first", known::total));
    Instant last = Times.instant(known.required("last", known::total));
    Instant end =
        to == null
            ? last
            : Collections.min(List.of(asked.to(), Collections.max(List.of(last, Instant.now()))));
    Instant start =
        from == null ? Collections.max(List.of(first, end.minus(USUAL_LENGTH))) : asked.from();
    if (!start.isBefore(last) || !end.isAfter(first)) {
      throw new BadInputException(
          "%s has no calls in that period; choose --from and --to within %s to %s"
              .formatted(Words.quote(service), first, last));
    }
    return new ServicePeriod(service, start, end);
  }

  /** A condition for the service's rows whose column lies in the period. */
  public String covers(String timeColumn) {
    return "service = %s AND %s >= %s AND %2$s < %s"
        .formatted(Sql.literal(service), timeColumn, literal(from), literal(to));
  }

  /**
   * The service's rows of a macro that takes a period, for the whole of each UTC hour that this
   * touches.
   */
  public String hoursOf(String macro) {
    ServicePeriod hours = inWholeHours();
    return "(FROM %s(%s, %s) WHERE service = %s)"
        .formatted(macro, literal(hours.from), literal(hours.to), Sql.literal(service));
  }

  public ServicePeriod inWholeHours() {
    return new ServicePeriod(
        service,
        from.truncatedTo(ChronoUnit.HOURS),
        to.minusNanos(1).truncatedTo(ChronoUnit.HOURS).plus(1, ChronoUnit.HOURS));
  }

  public double seconds() {
    return Times.seconds(Times.nanos(to) - Times.nanos(from));
  }

  /** The service's {@code service} events, oldest first. */
  public static List<Service> declarations(Database database, String service) {
    return database
        .query(
            "SELECT 'service' AS type, * FROM services WHERE service = ? ORDER BY valid_from",
            service)
        .named()
        .stream()
        .map(row -> (Service) EventReader.read(row))
        .toList();
  }

  @Override
  public String toString() {
    return from + " to " + to;
  }

  private static String literal(Instant instant) {
    return "TIMESTAMPTZ " + Sql.literal(instant.toString());
  }

  private static BadInputException unknown(Database database, String service) {
    List<String> names =
        database.query("SELECT DISTINCT service FROM _service_hours").named().stream()
            .map(row -> row.required("service", row::text))
            .toList();
    return new BadInputException(
        "the service %s has no settled calls; %s"
            .formatted(
                Words.quote(service),
                names.isEmpty()
                    ? "import some, or send them to serve"
                    : "did you mean " + Words.nearest(service, names) + "?"));
  }
}
