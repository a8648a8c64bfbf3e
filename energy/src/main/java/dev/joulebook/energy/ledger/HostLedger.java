package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.joulebook.energy.ledger.Tally.Amount;
import dev.joulebook.model.Glob;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Tariff;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.LedgerOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Walks through one host's time, and adds up what each payer has of it. Its hours must be asked for
 * in order.
 */
final class HostLedger {
  private static final long MINUTE = 60 * Times.SECOND;
  private static final long FIRST_INSTANT = Times.nanos(Instant.parse("2000-01-01T00:00:00Z"));

  /**
   * A stretch in which no hold, rule or rate changes. {@code vouched} if an event says that the
   * host is there.
   */
  private record Stretch(long end, GpuSlots slots, List<Charge> charges, boolean vouched) {
    boolean presumes(Charge charge) {
      return !vouched && charge.isNobodys();
    }
  }

  private final LedgerOrder.Machine machine;
  private final InForce<Owner> ownerChanges;
  private final InForce<Hold> holds;
  private final InForce<Assignment> assignments;
  private final InForce<Host> descriptions;
  private final InForce<Tariff> tariffs;
  private @Nullable OwnerRules rules;
  private long rulesEnd;

  /** {@code held} has only the highest version of each hold. */
  HostLedger(
      LedgerOrder.Machine machine, List<Hold> held, List<Owner> owners, List<Tariff> allTariffs) {
    this.machine = machine;
    ownerChanges = new InForce<>(owners, Owner::validFrom, owner -> Long.MAX_VALUE);
    holds =
        new InForce<>(
            held.stream().sorted(Comparator.comparing(Hold::holder)).toList(),
            Hold::validFrom,
            Hold::validTo);
    assignments =
        new InForce<>(
            machine.assignments(),
            Assignment::validFrom,
            each -> requireNonNullElse(each.validTo(), Times.END));
    descriptions =
        new InForce<>(
            machine.descriptions(),
            Host::validFrom,
            each -> requireNonNullElse(each.validTo(), Times.END));
    Set<@Nullable String> sites = machine.descriptions().stream().map(Host::site).collect(toSet());
    tariffs =
        new InForce<>(
            allTariffs.stream().filter(tariff -> sites.contains(tariff.site())).toList(),
            Tariff::validFrom,
            Tariff::validTo);
  }

  /**
   * A tally for each holder and set of rates. None if the host is neither metered nor held in the
   * hour.
   */
  List<Tally> hour(long hour, HourEnergy energy, Map<String, double[]> idleMinutes) {
    long end = hour + HostHour.NANOS;
    if (!energy.isSeen() && holds.at(hour).isEmpty() && holds.nextChange() >= end) {
      return List.of();
    }
    GpuNames names = new GpuNames(energy.gpus(), energy.gpuIndexes());
    Map<Tally.Key, Tally> tallies = new LinkedHashMap<>();
    for (long start = hour; start < end; ) {
      Stretch stretch = stretch(start, end, names);
      Map<Integer, double[]> idle = Utilization.bySlot(idleMinutes, stretch.slots);
      while (start < stretch.end) {
        HourEnergy.Slice slice = energy.slice(start - hour, stretch.end - hour);
        for (Charge charge : stretch.charges) {
          book(charge, start, slice, energy, charge.idle(idle, slice.minute()), tallies);
        }
        start += slice.nanos();
      }
    }
    return List.copyOf(tallies.values());
  }

  private static void book(
      Charge charge,
      long start,
      HourEnergy.Slice slice,
      HourEnergy energy,
      double @Nullable [] idle,
      Map<Tally.Key, Tally> tallies) {
    Boundary billed = slice.billed();
    boolean apart = billed != null && charge.prices.haveTwoCurrencies();
    boolean unheld = slice.observed() && charge.payer.tenure() == LedgerLine.Tenure.NONE;
    double hours = slice.nanos() / (double) HostHour.NANOS;
    Function<LedgerLine.Rates, Tally> line =
        rates -> {
          Tally tally =
              tallies.computeIfAbsent(
                  new Tally.Key(charge.payer, rates, charge.split(), false, unheld),
                  key -> new Tally(key, HourEnergy.MINUTES));
          tally.extend(start, start + slice.nanos());
          tally.addShare(slice.minute(), charge.share() * (slice.nanos() / (double) MINUTE));
          return tally;
        };
    Tally hardware = line.apply(charge.prices.rates(billed, true, !apart));
    Tally electricity = apart ? line.apply(charge.prices.rates(billed, false, true)) : hardware;
    charge.addHardware(hardware, hours, idle);
    electricity.add(Amount.HOST_HOURS, hours);
    if (billed != null) {
      charge.addElectricity(electricity, energy, slice, idle);
    }
  }

  /** What the host costs at any time at which it is neither metered nor held. */
  List<Tally> standing() {
    GpuNames names = new GpuNames(List.of(), List.of());
    List<Tally> tallies = new ArrayList<>();
    Map<List<Object>, Tally> open = new HashMap<>();
    for (long start = FIRST_INSTANT; start < Times.END; ) {
      Stretch stretch = stretch(start, Times.END, names);
      double hours = (stretch.end - start) / (double) HostHour.NANOS;
      Map<List<Object>, Tally> continued = new HashMap<>();
      for (Charge charge : stretch.charges) {
        Tally.Key key =
            new Tally.Key(
                charge.payer,
                charge.prices.rates(null, true, true),
                charge.split(),
                stretch.presumes(charge),
                false);
        // A line's amounts must be even over its span, so it goes on only while its pace does.
        List<Object> alike = List.of(key, charge.pace());
        Tally tally = open.remove(alike);
        if (tally == null) {
          tally = new Tally(key, 0);
          tallies.add(tally);
        }
        continued.put(alike, tally);
        tally.extend(start, stretch.end);
        tally.add(Amount.HOST_HOURS, hours);
        charge.addHardware(tally, hours, null);
      }
      open = continued;
      start = stretch.end;
    }
    return tallies;
  }

  private Stretch stretch(long start, long latestEnd, GpuNames names) {
    Host host =
        descriptions.at(start).stream()
            .min(
                Comparator.comparing((Host each) -> new Glob(each.host()), Glob.MOST_SPECIFIC_FIRST)
                    .thenComparingLong(each -> -each.validFrom()))
            .orElse(null);
    List<Assignment> assigned = assignments.at(start);
    List<Tariff> tariffed = tariffs.at(start);
    Division division =
        new Division(
            holds.at(start),
            assigned,
            names,
            host == null ? null : host.accelerators(),
            machine.assignedGpus());
    OwnerRules inForce = rulesAt(start);
    Prices ofHost = Prices.of(null, tariffed, host);
    List<Charge> charges = new ArrayList<>();
    for (Division.Claim claim : division.claims()) {
      Prices prices =
          claim.assignment == null ? ofHost : Prices.of(claim.assignment, tariffed, host);
      charges.add(new Charge(division, claim, inForce.payer(claim.hold, claim.assignment), prices));
    }
    long end = Math.min(latestEnd, rulesEnd);
    for (InForce<?> events : List.of(descriptions, assignments, tariffs, holds)) {
      end = Math.min(end, events.nextChange());
    }
    return new Stretch(
        end,
        division.slots(),
        charges,
        host != null && (!new Glob(host.host()).isPattern() || !assigned.isEmpty()));
  }

  private OwnerRules rulesAt(long instant) {
    if (rules == null || instant >= rulesEnd) {
      rules = new OwnerRules(ownerChanges.at(instant));
      rulesEnd = ownerChanges.nextChange();
    }
    return rules;
  }
}
