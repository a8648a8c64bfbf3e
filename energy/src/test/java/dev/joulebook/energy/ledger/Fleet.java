package dev.joulebook.energy.ledger;

import dev.joulebook.energy.fleet.HourSettlement;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Tariff;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.LedgerOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Events of the host {@code h} in two hours, which it settles as the job would. Times are in
 * seconds.
 */
final class Fleet implements LedgerArchive {
  private final List<Event> events = new ArrayList<>();
  private final List<HostHour> hours = new ArrayList<>();

  static long at(double seconds) {
    return 1_772_445_600L * Times.SECOND + Math.round(seconds * 1e9);
  }

  Fleet add(String type, double from, double to, String fields) {
    String host = type.equals("tariff") || fields.contains("'host'") ? "" : "'host':'h',";
    return add(
        "'type':'%s',%s'valid_from':%d,'valid_to':%d,%s"
            .formatted(type, host, at(from), at(to), fields));
  }

  Fleet add(String fields) {
    events.add(EventReader.read("{" + fields.replace('\'', '"') + "}"));
    return this;
  }

  Fleet owner(double from, String match, String fields) {
    return add("'type':'owner','match':'%s','valid_from':%d,%s".formatted(match, at(from), fields));
  }

  /** Every 30 s of the first hour. */
  Fleet watts(String meter, Boundary boundary, Integer gpuIndex, IntToDoubleFunction watts) {
    for (int t = 0; t <= 3600; t += 30) {
      events.add(
          new PowerSample("h", meter, boundary, at(t), watts.applyAsDouble(t), null, null, 0)
              .ofGpu(gpuIndex));
    }
    return this;
  }

  Fleet gpus(double... watts) {
    IntStream.range(0, watts.length)
        .forEach(n -> watts("gpu" + n, Boundary.GPU, null, t -> watts[n]));
    return this;
  }

  Fleet utilization(String gpu, int from, int to, double value) {
    IntStream.iterate(from, t -> t < to, t -> t + 60)
        .forEach(t -> events.add(new Gauge("h", gpu, Gauge.GPU_UTILIZATION, at(t), value, 0)));
    return this;
  }

  Fleet shuffled(Random random) {
    Fleet other = new Fleet();
    other.events.addAll(events);
    other.events.addAll(Event.only(Hold.class, events));
    Collections.shuffle(other.events, random);
    return other;
  }

  List<LedgerSettlement.Revision> settle(HoursOrder.Hour... wanted) {
    hours.clear();
    HourSettlement.settle(
        new HoursOrder(
            1,
            List.of(new HoursOrder.Host("h", List.of(new HoursOrder.Hour(at(0), 0, 0)), List.of())),
            List.of()),
        (hosts, since, until, visitor) -> Event.only(PowerSample.class, events).forEach(visitor),
        hours::add);
    List<Assignment> assignments = Event.only(Assignment.class, events);
    LedgerOrder.Machine machine =
        new LedgerOrder.Machine(
            "h",
            List.of(wanted),
            Event.only(Host.class, events),
            assignments,
            assignments.stream()
                .flatMap(each -> each.gpus().stream())
                .distinct()
                .sorted()
                .toList());
    LedgerOrder order =
        new LedgerOrder(
            1,
            List.of(machine),
            Event.only(Owner.class, events),
            Event.only(Tariff.class, events),
            List.of(),
            List.of(),
            List.of());
    return new LedgerSettlement(order, this).settle(machine);
  }

  LedgerSettlement.Revision firstHour() {
    return settle(new HoursOrder.Hour(at(0), 0, 0)).get(0);
  }

  double meteredWh(String boundary) {
    return hours.stream()
        .filter(hour -> hour.boundary().equals(boundary))
        .mapToDouble(HostHour::energyWh)
        .sum();
  }

  /** Of the first hour, rounded, and without the teams for which it is not known. */
  Map<String, Double> byTeam(Function<LedgerLine, Double> amount) {
    Map<String, Double> sums = new TreeMap<>();
    firstHour().lines().stream()
        .filter(line -> amount.apply(line) != null)
        .forEach(line -> sums.merge(line.payer().team(), amount.apply(line), Double::sum));
    sums.replaceAll((team, sum) -> Math.round(sum * 1e6) / 1e6);
    return sums;
  }

  @Override
  public void hostHours(Set<String> hosts, long since, long until, Consumer<HostHour> visitor) {
    hours.forEach(visitor);
  }

  @Override
  public void holds(Set<String> hosts, long since, long until, Consumer<Hold> visitor) {
    Event.only(Hold.class, events).forEach(visitor);
  }

  @Override
  public void gauges(Set<String> hosts, long since, long until, Consumer<Gauge> visitor) {
    Event.only(Gauge.class, events).forEach(visitor);
  }
}
