package dev.joulebook.energy.service;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import dev.joulebook.model.result.BoundaryNames;
import dev.joulebook.model.result.CallSums;
import java.util.Comparator;
import java.util.function.Function;
import dev.joulebook.model.result.HostHour;
import java.util.stream.IntStream;
import java.util.function.IntToDoubleFunction;
import dev.joulebook.model.result.LedgerLine;
import java.util.List;
import org.jspecify.annotations.Nullable;
import dev.joulebook.energy.common.Ratios;
import dev.joulebook.model.result.ServiceHour;
import java.util.SortedMap;
import java.util.TreeMap;
import dev.joulebook.energy.common.Window;

/** A service's ledger lines in one hour, minute by minute. NaN stands for what no line has. */
@SuppressWarnings("EnumOrdinal") // Arrays keep the sums unboxed; no ordinal is stored.
final class ServiceHardware {
  static final int MINUTES = 60;
  private static final long MINUTE = CallSums.MINUTE_NANOS;

  /** Another boundary is preferred to a wider one that covers less than this part of its time. */
  private static final double ENOUGH_COVERAGE = 0.95;

  private enum Amount { ACCELERATOR_HOURS, ACCELERATOR_COST, BILLED_KWH, ENERGY_COST, CO2E_KG }

  private static final int AMOUNTS = Amount.values().length;

  private final long hour;
  private final List<LedgerLine> lines;
  private final List<String> boundaries;

  /** By currency, or the empty text for none: each amount and then each boundary, by minute. */
  private final SortedMap<String, double[][]> byCurrency = new TreeMap<>();

  /** Of its hourly lines, and of the standing lines of hosts that have none. */
  ServiceHardware(long hour, List<LedgerLine> own) {
    this.hour = hour;
    lines =
        own.stream()
            .filter(line -> line.since() < hour + HostHour.NANOS && line.until() > hour)
            .sorted(Comparator.comparing(LedgerLine::host).thenComparingLong(LedgerLine::since))
            .toList();
    boundaries = BoundaryNames.METERED.stream().filter(name -> lines.stream().anyMatch(line -> line.boundaries().contains(name))).toList();
    lines.forEach(this::add);
  }

  /** From the outside in. */
  List<String> boundaries() {
    return boundaries;
  }

  /** The widest that is metered about as fully as any. */
  @Nullable String boundary() {
    double most = boundaries.stream().mapToDouble(this::meteredHours).max().orElse(0);
    return boundaries.stream().filter(name -> meteredHours(name) >= ENOUGH_COVERAGE * most).findFirst().orElse(null);
  }

  private double meteredHours(String boundary) {
    return lines.stream().filter(line -> line.boundaries().contains(boundary))
        .mapToDouble(line -> line.meteredHours().get(line.boundaries().indexOf(boundary))).sum();
  }

  /** What all of its lines agree on. */
  @Nullable String common(Function<LedgerLine.Payer, @Nullable String> field) {
    List<@Nullable String> values = lines.stream().map(LedgerLine::payer).<@Nullable String>map(field).distinct().toList();
    return values.size() == 1 ? values.get(0) : null;
  }

  /** These shares of each minute, in each currency. */
  List<ServiceHour.Amounts> amounts(double[] shares) {
    List<ServiceHour.Amounts> parts = new ArrayList<>();
    byCurrency.forEach(
        (currency, amounts) ->
            parts.add(
                new ServiceHour.Amounts(
                    currency.isEmpty() ? null : currency,
                    part(amounts[Amount.ACCELERATOR_HOURS.ordinal()], shares),
                    part(amounts[Amount.ACCELERATOR_COST.ordinal()], shares),
                    part(amounts[Amount.BILLED_KWH.ordinal()], shares),
                    part(amounts[Amount.ENERGY_COST.ordinal()], shares),
                    part(amounts[Amount.CO2E_KG.ordinal()], shares),
                    IntStream.range(AMOUNTS, amounts.length).mapToObj(i -> requireNonNullElse(part(amounts[i], shares), 0.0)).toList())));
    return parts.isEmpty() ? List.of(new ServiceHour.Amounts(null, null, null, null, null, null, List.of())) : parts;
  }

  private static @Nullable Double part(double[] minutes, double[] shares) {
    if (Double.isNaN(minutes[0])) {
      return null;
    }
    double sum = 0;
    for (int minute = 0; minute < MINUTES; minute++) {
      sum += minutes[minute] * shares[minute];
    }
    return sum;
  }

  @Nullable Double accelerators(int minute) {
    return Ratios.times(total(minute, Amount.ACCELERATOR_HOURS.ordinal()), MINUTES);
  }

  /** Null where there are several currencies. */
  @Nullable Double cost(int minute) {
    return byCurrency.tailMap(" ").size() > 1 ? null : total(minute, Amount.ACCELERATOR_COST.ordinal(), Amount.ENERGY_COST.ordinal());
  }

  /** Null unless every line that has a share in the minute has energy in it too. */
  @Nullable Double watts(int minute, @Nullable String boundary) {
    boolean held = false;
    for (LedgerLine line : lines) {
      if (byTime(line, minute) > 0) {
        held = true;
        if (boundary == null || wh(line, boundary, minute) <= 0) {
          return null;
        }
      }
    }
    return held ? Ratios.times(total(minute, AMOUNTS + boundaries.indexOf(boundary)), MINUTES) : null;
  }

  private @Nullable Double total(int minute, int... kinds) {
    double sum = 0;
    boolean known = false;
    for (double[][] amounts : byCurrency.values()) {
      for (int kind : kinds) {
        if (!Double.isNaN(amounts[kind][minute])) {
          sum += amounts[kind][minute];
          known = true;
        }
      }
    }
    return known ? sum : null;
  }

  private void add(LedgerLine line) {
    double[][] amounts =
        byCurrency.computeIfAbsent(
            requireNonNullElse(line.rates().currency(), ""),
            unused -> {
              double[][] unknown = new double[AMOUNTS + boundaries.size()][MINUTES];
              Arrays.stream(unknown).forEach(minutes -> Arrays.fill(minutes, Double.NaN));
              return unknown;
            });
    double[] byTime = minutes(minute -> byTime(line, minute));
    if (line.hour() != LedgerLine.STANDING) {
      scaleToOne(byTime);
    }
    double[] byEnergy = byEnergy(line, byTime);
    spread(line.hardware().acceleratorHours(), byTime, amounts[Amount.ACCELERATOR_HOURS.ordinal()]);
    spread(line.hardware().acceleratorCost(), byTime, amounts[Amount.ACCELERATOR_COST.ordinal()]);
    spread(line.electricity().billedKwh(), byEnergy, amounts[Amount.BILLED_KWH.ordinal()]);
    spread(line.electricity().energyCost(), byEnergy, amounts[Amount.ENERGY_COST.ordinal()]);
    spread(line.electricity().co2eKg(), byEnergy, amounts[Amount.CO2E_KG.ordinal()]);
    for (String boundary : line.boundaries()) {
      spread(1.0, minutes(minute -> wh(line, boundary, minute)), amounts[AMOUNTS + boundaries.indexOf(boundary)]);
    }
  }

  /** Electricity goes by the billed meter, and an estimate of the rest of the host by time. */
  private double[] byEnergy(LedgerLine line, double[] byTime) {
    String billed = line.rates().billedBoundary();
    if (billed == null || !line.boundaries().contains(billed)) {
      return byTime;
    }
    double meteredWh = line.energyWh().get(line.boundaries().indexOf(billed));
    double otherWh = requireNonNullElse(line.electricity().estimatedWh(), meteredWh) - meteredWh;
    double[] parts = minutes(minute -> wh(line, billed, minute) + otherWh * byTime[minute]);
    return scaleToOne(parts) ? parts : byTime;
  }

  private double byTime(LedgerLine line, int minute) {
    if (line.hour() != LedgerLine.STANDING) {
      return valueAt(line, line.minuteShares(), 0, minute);
    }
    long start = hour + minute * MINUTE;
    return new Window(line.since(), line.until()).overlap(start, start + MINUTE) / (double) (line.until() - line.since());
  }

  private double wh(LedgerLine line, String boundary, int minute) {
    int list = line.boundaries().indexOf(boundary);
    return list < 0 ? 0 : valueAt(line, line.minuteWh(), list, minute);
  }

  /** A line's lists begin at its own first minute. */
  private double valueAt(LedgerLine line, List<Double> lists, int list, int minute) {
    int length = line.minuteShares().size();
    long place = minute - (line.since() - hour) / MINUTE;
    return place < 0 || place >= length ? 0 : lists.get(list * length + (int) place);
  }

  private static double[] minutes(IntToDoubleFunction value) {
    return IntStream.range(0, MINUTES).mapToDouble(value).toArray();
  }

  private static boolean scaleToOne(double[] parts) {
    double sum = Arrays.stream(parts).sum();
    if (sum > 0) {
      Arrays.setAll(parts, minute -> parts[minute] / sum);
    }
    return sum > 0;
  }

  private static void spread(@Nullable Double amount, double[] parts, double[] into) {
    if (amount != null) {
      Arrays.setAll(into, minute -> (Double.isNaN(into[minute]) ? 0 : into[minute]) + amount * parts[minute]);
    }
  }
}
