package dev.joulebook.model.result;

import dev.joulebook.model.table.UnixNanos;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One revision of a service's traffic in a UTC hour, with the part of its hardware that the traffic
 * used. What is left of the service's ledger lines was idle.
 *
 * @param model that of its {@code service} event, else of its hardware; likewise {@code team}
 * @param busy false once corrections have taken every call out of the hour
 * @param boundaries those at which it has energy; each {@link Amounts} has a value for each
 * @param minuteBoundary that of its minutes' watts
 * @param uses what became of the work
 */
public record ServiceHour(
    String service,
    @UnixNanos long hour,
    int revision,
    long sequence,
    long digest,
    @Nullable String model,
    @Nullable String team,
    Weights weights,
    boolean busy,
    OperatingPoint point,
    CallSums.InFlight inFlight,
    CallSums.Latencies latencies,
    List<String> boundaries,
    @Nullable String minuteBoundary,
    List<Minute> minutes,
    List<TenantShare> tenants,
    List<Use> uses,
    List<Flag> flags) {
  /** Goes up whenever the same inputs would give another result. */
  public static final int ALGORITHM = 1;

  /** The most tenants that an hour of a service keeps apart. */
  public static final int MOST_TENANTS = 1000;

  /** The tenant of the minutes without a call. */
  public static final String IDLE = "idle";

  /** The tenants beyond {@link #MOST_TENANTS}, together. */
  public static final String OTHER = "other";

  /** Where the weights of tokens come from. */
  public enum Basis {
    ASSUMED,
    DECLARED,
    CALIBRATED
  }

  /** What a token of each kind counts for when a minute is shared. */
  public record Weights(Basis basis, double input, double cached, double output) {
    public static final Weights ASSUMED = new Weights(Basis.ASSUMED, 1, 0.1, 5);

    public double of(CallSums.InFlight work) {
      return work.uncachedTokens() * input
          + work.cachedTokens() * cached
          + work.outputTokens() * output;
    }
  }

  /** A part of the ledger lines that are in one currency. Null stands for what they do not have. */
  public record Amounts(
      @Nullable String currency,
      @Nullable Double acceleratorHours,
      @Nullable Double acceleratorCost,
      @Nullable Double billedKwh,
      @Nullable Double energyCost,
      @Nullable Double co2eKg,
      List<Double> energyWh) {}

  /**
   * One tenant in a quarter of an hour, at which a day begins in every time zone. Where it has a
   * share in several currencies, the first has its counts.
   */
  public record TenantShare(
      @UnixNanos long since,
      String tenant,
      double calls,
      double inputTokens,
      double outputTokens,
      @Nullable Double usefulTokens,
      Amounts amounts) {}

  /** What went into the work that had one outcome. */
  public record Use(WorkOutcome outcome, Amounts amounts) {}

  /**
   * Counts and latencies are of the calls that ended in the minute, and tokens of the work that was
   * done in it.
   *
   * @param watts null unless all of its hardware was metered
   * @param usefulCost the part of the cost that went into successful tasks
   */
  public record Minute(
      @UnixNanos long minute,
      double calls,
      double failedCalls,
      @Nullable Double goodCalls,
      double uncachedTokens,
      double cachedTokens,
      double outputTokens,
      @Nullable Double usefulTokens,
      double meanConcurrency,
      @Nullable Double ttftP50Ms,
      @Nullable Double ttftP95Ms,
      @Nullable Double tpotP95Ms,
      @Nullable Double e2eP50Ms,
      @Nullable Double e2eP95Ms,
      @Nullable Double accelerators,
      @Nullable Double watts,
      @Nullable Double cost,
      @Nullable Double usefulCost) {}
}
