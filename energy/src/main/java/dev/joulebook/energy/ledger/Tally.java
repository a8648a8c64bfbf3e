package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.LedgerLine.Electricity;
import dev.joulebook.model.result.LedgerLine.Hardware;
import dev.joulebook.model.result.LedgerLine.Payer;
import dev.joulebook.model.result.LedgerLine.Rates;
import dev.joulebook.model.result.LedgerLine.Split;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sums of a ledger line while it is being made. NaN stands for an amount that is not known. */
@SuppressWarnings("EnumOrdinal") // Arrays keep the sums unboxed; no ordinal is stored.
final class Tally {
  /** What tells lines apart. */
  record Key(Payer payer, Rates rates, Split split, boolean presumed, boolean unheld) {
    Key withoutHolder() {
      return new Key(payer.withoutHolder(), rates, split, presumed, unheld);
    }
  }

  /** The components of {@link Hardware} and {@link Electricity}. */
  enum Amount {
    HOST_HOURS,
    ACCELERATOR_HOURS,
    ACCELERATOR_COST,
    EMBODIED_CO2E_KG,
    IDLE_HOURS,
    IDLE_ACCELERATOR_COST,
    UNHELD_HOURS,
    BILLED_KWH,
    ENERGY_COST,
    IDLE_ENERGY_COST,
    CO2E_KG,
    MARKET_CO2E_KG,
    ESTIMATED_WH,
    ACCELERATOR_WH,
    REST_OF_HOST_WH,
    FACILITY_WH
  }

  private static final int AMOUNTS = Amount.values().length;
  private static final long MINUTE = 60 * Times.SECOND;

  final Key key;
  private final double[] amounts = new double[AMOUNTS];
  private final double[] minuteShares;
  private final Map<Boundary, double[]> minuteWh = new EnumMap<>(Boundary.class);
  private final double[] meteredHours = new double[Boundary.values().length];
  private long since = Long.MAX_VALUE;
  private long until = Long.MIN_VALUE;

  /** A standing line has no minutes. */
  Tally(Key key, int minutes) {
    this.key = key;
    minuteShares = new double[minutes];
    Arrays.fill(amounts, Double.NaN);
  }

  void extend(long from, long to) {
    since = Math.min(since, from);
    until = Math.max(until, to);
  }

  void add(Amount amount, double value) {
    add(amount.ordinal(), value);
  }

  private void add(int amount, double value) {
    if (!Double.isNaN(value)) {
      amounts[amount] = Double.isNaN(amounts[amount]) ? value : amounts[amount] + value;
    }
  }

  void addShare(int minute, double share) {
    minuteShares[minute] += share;
  }

  void addEnergy(Boundary boundary, int minute, double wh, double hours) {
    minuteWh.computeIfAbsent(boundary, unused -> new double[minuteShares.length])[minute] += wh;
    meteredHours[boundary.ordinal()] += hours;
  }

  void add(Tally other) {
    extend(other.since, other.until);
    for (int amount = 0; amount < AMOUNTS; amount++) {
      add(amount, other.amounts[amount]);
    }
    for (int minute = 0; minute < minuteShares.length; minute++) {
      addShare(minute, other.minuteShares[minute]);
    }
    other.minuteWh.forEach(
        (boundary, wh) -> {
          for (int minute = 0; minute < wh.length; minute++) {
            addEnergy(
                boundary,
                minute,
                wh[minute],
                minute == 0 ? other.meteredHours[boundary.ordinal()] : 0);
          }
        });
  }

  void addTo(Fingerprint digest) {
    digest.add(key.toString()).add(since).add(until);
    List<double[]> all = new ArrayList<>(List.of(amounts, meteredHours, minuteShares));
    all.addAll(minuteWh.values());
    for (double[] values : all) {
      for (double value : values) {
        digest.add(Double.doubleToLongBits(value));
      }
    }
  }

  LedgerLine line(
      String host, long hour, int revision, long sequence, long digest, boolean simulated) {
    int first = minuteShares.length == 0 ? 0 : (int) ((since - hour) / MINUTE);
    int end = minuteShares.length == 0 ? 0 : (int) ((until - hour + MINUTE - 1) / MINUTE);
    return new LedgerLine(
        host,
        hour,
        revision,
        sequence,
        digest,
        since,
        until,
        key.payer,
        key.rates,
        key.split,
        key.presumed,
        key.unheld,
        simulated,
        new Hardware(
            known(Amount.ACCELERATOR_HOURS),
            known(Amount.ACCELERATOR_COST),
            known(Amount.EMBODIED_CO2E_KG),
            known(Amount.IDLE_HOURS),
            known(Amount.IDLE_ACCELERATOR_COST),
            known(Amount.UNHELD_HOURS)),
        new Electricity(
            known(Amount.BILLED_KWH),
            known(Amount.ENERGY_COST),
            known(Amount.IDLE_ENERGY_COST),
            known(Amount.CO2E_KG),
            known(Amount.MARKET_CO2E_KG),
            known(Amount.ESTIMATED_WH),
            known(Amount.ACCELERATOR_WH),
            known(Amount.REST_OF_HOST_WH),
            known(Amount.FACILITY_WH)),
        requireNonNullElse(known(Amount.HOST_HOURS), 0.0),
        minuteWh.keySet().stream().map(Boundary::label).toList(),
        minuteWh.values().stream().map(wh -> tidy(HourEnergy.sum(wh, wh.length))).toList(),
        minuteWh.keySet().stream().map(boundary -> tidy(meteredHours[boundary.ordinal()])).toList(),
        minuteWh.values().stream()
            .flatMapToDouble(wh -> Arrays.stream(wh, first, end))
            .boxed()
            .toList(),
        Arrays.stream(minuteShares, first, end).boxed().toList());
  }

  private @Nullable Double known(Amount amount) {
    double value = amounts[amount.ordinal()];
    return Double.isNaN(value) ? null : tidy(value);
  }

  /** Sixty sixtieths are one hour, and not the 1.0000000000000013 that adding them gives. */
  private static double tidy(double sum) {
    double rounded = Math.rint(sum * 1e6) / 1e6;
    return Math.abs(rounded - sum) <= 1e-14 * Math.abs(sum) ? rounded : sum;
  }
}
