package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.LedgerLine.Split;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.LedgerOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Makes the ledger lines of an order's host-hours, from their settled energy, holds and gauges. */
public final class LedgerSettlement {
  /**
   * The highest version, and then the longest; the rest only keeps the order of arrival out of it.
   */
  private static final Comparator<Hold> BEST =
      Comparator.comparingInt(Hold::version)
          .thenComparingLong(Hold::validTo)
          .thenComparing(Hold::toString, Comparator.reverseOrder());

  /**
   * The next revision of an hour.
   *
   * @param lines with all holders added up
   * @param holderLines those of holds again, for each holder
   */
  public record Revision(List<LedgerLine> lines, List<LedgerLine> holderLines) {}

  private static final class Inputs {
    final Map<Long, HourEnergy> energy = new HashMap<>();
    final Map<List<Object>, Hold> holds = new HashMap<>();
    final Utilization utilization = new Utilization();
  }

  private final LedgerOrder order;
  private final Map<String, Inputs> inputs = new HashMap<>();

  /** Reads all that the order needs. */
  public LedgerSettlement(LedgerOrder order, LedgerArchive archive) {
    this.order = order;
    order.machines().forEach(machine -> inputs.put(machine.name(), new Inputs()));
    LongSummaryStatistics hours =
        order.machines().stream()
            .flatMap(machine -> machine.hours().stream())
            .mapToLong(HoursOrder.Hour::start)
            .summaryStatistics();
    if (hours.getMax() == LedgerLine.STANDING) {
      return;
    }
    long since = hours.getMin();
    long until = hours.getMax() + HostHour.NANOS;
    archive.hostHours(
        inputs.keySet(),
        since,
        until,
        hour -> {
          if (hour.hour() >= since && hour.hour() < until) {
            of(hour.host())
                .energy
                .computeIfAbsent(hour.hour(), unused -> new HourEnergy())
                .add(hour);
          }
        });
    archive.holds(
        inputs.keySet(),
        since,
        until,
        hold -> {
          if (hold.validFrom() < until && (hold.validTo() > since || hold.version() > 0)) {
            of(hold.host())
                .holds
                .merge(List.of(hold.holder(), hold.validFrom()), hold, BinaryOperator.maxBy(BEST));
          }
        });
    archive.gauges(
        inputs.keySet(),
        since - Gauge.REACH_NANOS,
        until,
        gauge -> {
          if (gauge.sampledAt() >= since - Gauge.REACH_NANOS && gauge.sampledAt() < until) {
            of(gauge.host()).utilization.add(gauge);
          }
        });
  }

  private Inputs of(String host) {
    return requireNonNull(inputs.get(host));
  }

  /** The hours of one of the order's machines whose lines have changed. Call it once for each. */
  public List<Revision> settle(LedgerOrder.Machine machine) {
    Inputs own = requireNonNull(inputs.remove(machine.name()));
    List<Hold> holds =
        own.holds.values().stream().filter(hold -> hold.validTo() > hold.validFrom()).toList();
    HostLedger ledger = new HostLedger(machine, holds, order.owners(), order.tariffs());
    List<Revision> revisions = new ArrayList<>();
    for (HoursOrder.Hour hour :
        machine.hours().stream()
            .sorted(Comparator.comparingLong(HoursOrder.Hour::start))
            .toList()) {
      HourEnergy energy = own.energy.getOrDefault(hour.start(), new HourEnergy());
      List<Tally> tallies =
          hour.start() == LedgerLine.STANDING
              ? ledger.standing()
              : ledger.hour(hour.start(), energy, own.utilization.idleMinutes(hour.start()));
      Fingerprint digest = new Fingerprint().add(energy.isSimulated());
      tallies.forEach(tally -> tally.addTo(digest));
      if (hour.lastRevision() == 0 ? !tallies.isEmpty() : digest.value() != hour.lastDigest()) {
        Function<Tally, LedgerLine> line =
            tally ->
                tally.line(
                    machine.name(),
                    hour.start(),
                    hour.lastRevision() + 1,
                    order.sequence(),
                    digest.value(),
                    energy.isSimulated());
        revisions.add(
            new Revision(
                withoutHolders(tallies, hour.start()).stream().map(line).toList(),
                tallies.stream()
                    .filter(tally -> tally.key.payer().holder() != null)
                    .map(line)
                    .toList()));
      }
    }
    return revisions;
  }

  private static Collection<Tally> withoutHolders(List<Tally> tallies, long hour) {
    if (hour == LedgerLine.STANDING) {
      return tallies;
    }
    if (tallies.isEmpty()) {
      // It takes the place of the hour's earlier lines.
      Tally empty =
          new Tally(
              new Tally.Key(
                  new OwnerRules(List.of()).payer(null, null),
                  Prices.of(null, List.of(), null).rates(null, true, true),
                  Split.KNOWN,
                  true,
                  false),
              0);
      empty.extend(hour, hour);
      return List.of(empty);
    }
    Map<Tally.Key, Tally> sums = new LinkedHashMap<>();
    tallies.forEach(
        tally ->
            sums.computeIfAbsent(
                    tally.key.withoutHolder(), key -> new Tally(key, HourEnergy.MINUTES))
                .add(tally));
    return sums.values();
  }
}
