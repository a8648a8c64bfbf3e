package dev.joulebook.energy.service;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.ServiceOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;

/** Makes the service-hours of an order, from the sums of their calls and their ledger lines. */
public final class ServiceSettlement {
  private record Key(String name, long start) {}

  private static final Comparator<LedgerLine> NEWEST =
      Comparator.comparingInt(LedgerLine::revision).thenComparingLong(LedgerLine::sequence);

  private final ServiceOrder order;
  private final Map<Key, HourCalculation> hours = new HashMap<>();

  /** The lines of the newest revision of each host and hour. */
  private final Map<Key, List<LedgerLine>> ledger = new HashMap<>();

  private ServiceSettlement(ServiceOrder order) {
    this.order = order;
    order
        .hours()
        .forEach(
            (service, own) ->
                own.forEach(
                    hour ->
                        hours.put(
                            new Key(service, hour.start()),
                            new HourCalculation(service, hour.start()))));
  }

  /** Gives the hours that differ from their last revision. */
  public static void settle(
      ServiceOrder order, ServiceArchive archive, Consumer<ServiceHour> results) {
    ServiceSettlement settlement = new ServiceSettlement(order);
    LongSummaryStatistics starts =
        settlement.hours.keySet().stream().mapToLong(Key::start).summaryStatistics();
    settlement.readSums(archive, starts.getMin(), starts.getMax() + HostHour.NANOS);
    settlement.readLines(archive, starts.getMin(), starts.getMax() + HostHour.NANOS);
    settlement.give(results);
  }

  private void readSums(ServiceArchive archive, long since, long until) {
    Map<Key, Integer> newest = new HashMap<>();
    archive.revisions(
        since,
        until,
        row -> newest.merge(new Key(row.service(), row.cohort()), row.revision(), Math::max));
    archive.sums(
        since,
        until,
        row -> {
          HourCalculation hour =
              hours.get(new Key(row.service(), row.minute() / HostHour.NANOS * HostHour.NANOS));
          if (hour != null
              && row.revision() == newest.getOrDefault(new Key(row.service(), row.cohort()), 0)) {
            hour.add(row);
          }
        });
  }

  private void readLines(ServiceArchive archive, long since, long until) {
    archive.lines(
        since,
        until,
        line -> {
          if (line.hour() == LedgerLine.STANDING || (line.hour() >= since && line.hour() < until)) {
            List<LedgerLine> held =
                ledger.computeIfAbsent(
                    new Key(line.host(), line.hour()), unused -> new ArrayList<>());
            int newness = held.isEmpty() ? 0 : NEWEST.compare(line, held.get(0));
            if (newness > 0) {
              held.clear();
            }
            if (newness >= 0) {
              held.add(line);
            }
          }
        });
  }

  private void give(Consumer<ServiceHour> results) {
    ServiceTerms terms = new ServiceTerms(order.services());
    Map<Long, Map<String, List<LedgerLine>>> lines = new HashMap<>();
    order
        .hours()
        .forEach(
            (service, own) -> {
              for (HoursOrder.Hour hour : own) {
                ServiceHour result =
                    requireNonNull(hours.remove(new Key(service, hour.start())))
                        .result(
                            terms,
                            lines
                                .computeIfAbsent(hour.start(), this::linesByService)
                                .getOrDefault(service, List.of()),
                            hour.lastRevision() + 1,
                            order.sequence());
                if (hour.lastRevision() == 0
                    ? result.busy()
                    : result.digest() != hour.lastDigest()) {
                  results.accept(result);
                }
              }
            });
  }

  /** A host's standing lines count where it has no hour of its own. */
  private Map<String, List<LedgerLine>> linesByService(long hour) {
    Map<String, List<LedgerLine>> byService = new HashMap<>();
    for (String host : order.hosts()) {
      List<LedgerLine> own = ledger.getOrDefault(new Key(host, hour), List.of());
      boolean seen = own.stream().anyMatch(line -> line.until() > line.since());
      for (LedgerLine line :
          seen ? own : ledger.getOrDefault(new Key(host, LedgerLine.STANDING), List.of())) {
        if (line.payer().service() != null) {
          byService.computeIfAbsent(line.payer().service(), unused -> new ArrayList<>()).add(line);
        }
      }
    }
    return byService;
  }
}
