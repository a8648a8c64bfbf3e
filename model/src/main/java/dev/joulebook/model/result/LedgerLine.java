package dev.joulebook.model.result;

import dev.joulebook.model.table.UnixNanos;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one payer had of a host, at one set of rates, within a UTC hour. An hour's lines are revised
 * together. The lines of the hour {@link #STANDING} say what the host costs whenever it is neither
 * metered nor held; their amounts are spread evenly over their spans, which may reach far ahead.
 *
 * @param digest of all the lines of the host and hour
 * @param until exclusive; equal to {@code since} in the one line of an hour that has become empty
 * @param presumed nothing says that the host was there, so the line counts only between two hours
 *     of one month in which it was seen
 * @param unheld the GPUs were being read, and were neither held nor assigned
 * @param boundaries those at which it has energy; the next two lists have a value for each
 * @param minuteWh for each boundary in turn, a value for each minute that the line touches
 * @param minuteShares its share of the host in each of those minutes
 */
public record LedgerLine(
    String host,
    @UnixNanos long hour,
    int revision,
    long sequence,
    long digest,
    @UnixNanos long since,
    @UnixNanos long until,
    Payer payer,
    Rates rates,
    Split split,
    boolean presumed,
    boolean unheld,
    boolean simulated,
    Hardware hardware,
    Electricity electricity,
    double hostHours,
    List<String> boundaries,
    List<Double> energyWh,
    List<Double> meteredHours,
    List<Double> minuteWh,
    List<Double> minuteShares) {
  public static final long STANDING = 0;
  public static final String UNASSIGNED = "unassigned";

  /** Why a payer has the GPUs. */
  public enum Tenure {
    /** By a hold, whose team is its own or an owner rule's. */
    OWNED_HOLD,
    /** By a hold that has no team, and so goes by its namespace or account. */
    UNOWNED_HOLD,
    ASSIGNMENT,
    NONE
  }

  /** How the host was divided. */
  public enum Split {
    /** It knows its GPUs, by their meters or by their number. */
    KNOWN,
    /** Its number of GPUs is taken to be that which its holds and assignments need. */
    GUESSED,
    /** A GPU was named that has no meter, and so gets only its part of the rest of the host. */
    PARTLY_METERED,
    /** A GPU was named that may be any of the meters, so the energy is split by number of GPUs. */
    UNMATCHED
  }

  /** Where a rate comes from. */
  public enum Source {
    ASSIGNMENT,
    TARIFF,
    HOST
  }

  /** {@code holder} is null in the lines that add up all holders. */
  public record Payer(
      String team,
      Tenure tenure,
      @Nullable String holder,
      @Nullable String namespace,
      @Nullable String service,
      @Nullable String model,
      @Nullable String costCenter) {
    public Payer withoutHolder() {
      return new Payer(team, tenure, null, namespace, service, model, costCenter);
    }
  }

  /** {@code billedBoundary} is the host's widest at the time, on which electricity rests. */
  public record Rates(
      @Nullable String site,
      @Nullable String currency,
      @Nullable Double acceleratorHourPrice,
      @Nullable String billedBoundary,
      @Nullable Double pue,
      @Nullable Double kwhPrice,
      @Nullable Source kwhPriceSource,
      @Nullable Double gridGCo2ePerKwh,
      @Nullable Source gridSource,
      @Nullable Double marketGCo2ePerKwh) {}

  /**
   * The amounts that go by time.
   *
   * @param idleHours null where no utilization is known
   * @param unheldHours of an {@code unheld} line, even where the bill counts no hours for the host
   */
  public record Hardware(
      @Nullable Double acceleratorHours,
      @Nullable Double acceleratorCost,
      @Nullable Double embodiedCo2eKg,
      @Nullable Double idleHours,
      @Nullable Double idleCost,
      @Nullable Double unheldHours) {}

  /**
   * The amounts that go by energy.
   *
   * @param billedKwh with the estimate of the wall and the PUE, where those apply
   * @param restOfHostWh null unless both the GPUs and the wall are metered or estimated
   */
  public record Electricity(
      @Nullable Double billedKwh,
      @Nullable Double energyCost,
      @Nullable Double idleCost,
      @Nullable Double co2eKg,
      @Nullable Double marketCo2eKg,
      @Nullable Double estimatedWh,
      @Nullable Double acceleratorWh,
      @Nullable Double restOfHostWh,
      @Nullable Double facilityWh) {}
}
