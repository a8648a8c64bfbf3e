package dev.joulebook.warehouse.calibration;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.history.ServicePeriod;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A service's token weights as its measurements give them, and the prices that follow. */
public final class Calibration {
  private static final MathContext STORED_DIGITS = new MathContext(4);

  /**
   * The prices per million tokens at which the tokens of some hours pay for those hours, idle time
   * included.
   */
  public record BreakEven(
      ServicePeriod hours,
      String currency,
      double cost,
      double input,
      double cached,
      double output) {}

  /** No row where a part of the cost would be divided by all the work, or all of it by a part. */
  private static final String WORK_AND_COST =
      """
      WITH work AS (
        SELECT sum(uncached_tokens) AS uncached, sum(cached_tokens) AS cached, sum(output_tokens) AS output,
          coalesce(sum(calls) FILTER (cost IS NULL), 0) <= 0.001 * sum(calls) AS housed
        FROM %s
      ),
      hours AS (SELECT coalesce(bool_or(unpriced OR is_set_aside), false) AS doubtful FROM %s)
      SELECT uncached, cached, output, currency, total_cost AS cost FROM work, hours, %s
      WHERE housed AND NOT doubtful AND total_cost + input_tokens + output_tokens IS NOT NULL
        AND coalesce(seen_share, 1) >= %s
      """;

  private final List<Service> declared;
  private final ServicePeriod period;
  private final Measurements measured;
  private final TokenFit fit;
  private final @Nullable BreakEven breakEven;
  private final ServiceHour.Weights inUse;
  private final boolean ofRuns;

  private Calibration(
      Database database, List<Service> declared, ServicePeriod period, List<String> runs) {
    this.declared = declared;
    this.period = period;
    ofRuns = !runs.isEmpty();
    List<Fields> minutes = Measurements.minutes(database, period);
    measured =
        ofRuns ? Measurements.ofRuns(database, runs, model()) : Measurements.ofMinutes(minutes);
    Observation own = Observation.mean(measured.all());
    Observation production = Observation.mean(Measurements.work(minutes));
    fit =
        TokenFit.of(
            measured.all(),
            ofRuns ? Regression.Sampling.RUNS : Regression.Sampling.MINUTES,
            ofRuns
                    && production.output() > 0
                    && minutes.stream().allMatch(row -> row.raw("accelerators") != null)
                ? production
                : own);
    breakEven = breakEven(database, period.inWholeHours(), fit);
    inUse = inUse(database, period);
  }

  /**
   * Without {@code from}, the period begins no sooner than the service's last change of model.
   *
   * @param runs to fit to; if there are none, the service's own minutes are used
   */
  public static Calibration of(
      Database database,
      String service,
      @Nullable String from,
      @Nullable String to,
      List<String> runs) {
    ServicePeriod period = ServicePeriod.of(database, service, from, to);
    List<Service> declared = ServicePeriod.declarations(database, service);
    Instant change = lastChangeOfModel(declared, Times.nanos(period.to()));
    if (change.isAfter(period.from())) {
      if (from != null) {
        throw new BadInputException(
            "%s changed its model at %s, and no weights hold across models; let the period begin or end there"
                .formatted(Words.quote(service), change));
      }
      period = new ServicePeriod(service, change, period.to());
    }
    return new Calibration(database, declared, period, runs);
  }

  public ServicePeriod period() {
    return period;
  }

  public TokenFit fit() {
    return fit;
  }

  /** Null unless all of the service's tokens and cost are known, in one currency. */
  public @Nullable BreakEven breakEven() {
    return breakEven;
  }

  public boolean isOfRuns() {
    return ofRuns;
  }

  public boolean isSimulated() {
    return measured.simulated();
  }

  public String boundary() {
    return measured.boundary();
  }

  /** How many minutes or runs the fit rests on. */
  public int used() {
    return measured.all().size();
  }

  public int leftOut() {
    return measured.leftOut();
  }

  /** Whether idle power was seen, and is not only what the fit extrapolates. */
  public boolean sawIdle() {
    return measured.all().stream().anyMatch(each -> each.tokens() == 0);
  }

  /** The weights by which the end of the period is billed so far. */
  public ServiceHour.Weights inUse() {
    return inUse;
  }

  /**
   * The next version of each {@code service} event that is in force from the period's start until
   * the model changes, and an event for any time before the first. Those that would not change are
   * left out.
   */
  public List<Service> corrections() {
    List<Service> corrected = new ArrayList<>();
    long start = Times.nanos(period.from());
    if (declared.isEmpty() || declared.get(0).validFrom() > start) {
      corrected.add(
          weighted(
              new Service(
                  period.service(),
                  start - start % HostHour.NANOS,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  false,
                  0),
              0));
    }
    for (int i = 0; i < declared.size(); i++) {
      Service event = declared.get(i);
      if (event.validFrom() >= Times.nanos(period.to()) && differ(event.model(), model())) {
        break;
      }
      boolean endedBefore = i + 1 < declared.size() && declared.get(i + 1).validFrom() <= start;
      if (!endedBefore && !weighted(event, event.version()).equals(event)) {
        corrected.add(weighted(event, event.version() + 1));
      }
    }
    return corrected;
  }

  private Service weighted(Service event, int version) {
    return new Service(
        event.service(),
        event.validFrom(),
        event.model(),
        event.team(),
        event.sloTtftMs(),
        event.sloTpotMs(),
        event.sloE2eMs(),
        event.sloTaskMs(),
        event.sloTokensPerSPerUser(),
        event.sloAttainment(),
        event.requireVerdict(),
        event.curve(),
        stored(fit.input()),
        stored(fit.cached()),
        stored(fit.output()),
        true,
        version);
  }

  private static double stored(TokenFit.Estimate weight) {
    return new BigDecimal(weight.value(), STORED_DIGITS).doubleValue();
  }

  private @Nullable Service inForce() {
    return declared.stream()
        .filter(each -> each.validFrom() < Times.nanos(period.to()))
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  private @Nullable String model() {
    Service last = inForce();
    return last == null ? null : last.model();
  }

  private static Instant lastChangeOfModel(List<Service> declared, long before) {
    long change = Times.BEGINNING;
    String model = null;
    for (Service event : declared) {
      if (event.validFrom() < before && event.model() != null) {
        change = differ(model, event.model()) ? event.validFrom() : change;
        model = event.model();
      }
    }
    return Times.instant(change);
  }

  private static boolean differ(@Nullable String model, @Nullable String other) {
    return model != null && other != null && !model.equals(other);
  }

  private static ServiceHour.Weights inUse(Database database, ServicePeriod period) {
    return database
        .query(
            "SELECT weights.* FROM %s ORDER BY hour DESC LIMIT 1"
                .formatted(period.hoursOf("_busy_hours")))
        .named()
        .stream()
        .findFirst()
        .map(
            row ->
                new ServiceHour.Weights(
                    row.required(
                        "basis", key -> row.choice(key, List.of(ServiceHour.Basis.values()))),
                    row.required("input", row::number),
                    row.required("cached", row::number),
                    row.required("output", row::number)))
        .orElse(ServiceHour.Weights.ASSUMED);
  }

  private static @Nullable BreakEven breakEven(
      Database database, ServicePeriod hours, TokenFit fit) {
    List<Fields> bill =
        database
            .query(
                WORK_AND_COST.formatted(
                    hours.hoursOf("_service_minutes"),
                    hours.hoursOf("_service_rows"),
                    hours.hoursOf("service_summary"),
                    ServicePeriod.LEAST_SEEN))
            .named();
    if (bill.size() != 1) {
      return null;
    }
    Fields row = bill.get(0);
    double cost = row.required("cost", row::number);
    double perMillionJoules = 1e6 * cost / fit.joules(Measurements.work(bill).get(0));
    return Double.isFinite(perMillionJoules)
        ? new BreakEven(
            hours,
            row.required("currency", row::text),
            cost,
            perMillionJoules * fit.input().value(),
            perMillionJoules * fit.cached().value(),
            perMillionJoules * fit.output().value())
        : null;
  }
}
