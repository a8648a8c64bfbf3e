package dev.joulebook.warehouse.traffic;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.ServiceOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the orders for the service-hours whose sums, ledger lines or terms have changed. */
public final class ServicePlanner {
  private static final long HOUR = HostHour.NANOS;
  private static final long DAY = 24 * HOUR;

  /** An order's inputs are held in memory together. */
  private static final long MOST_ROWS = 300_000;

  /** What a service-hour, and a host's hour, take in memory; in rows of sums. */
  private static final int ROWS_AN_HOUR = 500;

  private static final int ROWS_A_HOST = 30;

  private record Due(String service, HoursOrder.Hour hour, long rows) {}

  private final PlanQueries queries;
  private final Catalog catalog;
  private final Collection<TableFile> unsettled;
  private final SortedMap<Long, Set<String>> stale = new TreeMap<>();

  public ServicePlanner(Collection<TableFile> unsettled, Database database) {
    this.unsettled = unsettled;
    queries = new PlanQueries(database);
    catalog = queries.catalog();
  }

  /** A list for each month, planned when it is asked for. */
  public List<Supplier<List<ServiceOrder>>> orders() {
    bySums(Catalog.in(Table.CALL_SUMS, unsettled));
    byLedger(Catalog.in(Table.LEDGER_LINES, unsettled));
    List<TableFile> terms = Catalog.in(Table.SERVICES, unsettled);
    if (!terms.isEmpty()) {
      addStored(
          "SELECT service, epoch_ns(min(valid_from)) AS since FROM %s GROUP BY service"
              .formatted(scan(Table.SERVICES, terms)));
    }
    List<Service> services = stale.isEmpty() ? List.of() : queries.services();
    return stale.keySet().stream()
        .collect(
            Collectors.groupingBy(
                hour -> YearMonth.from(Times.utcDay(hour)), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .<Supplier<List<ServiceOrder>>>map(
            hours -> () -> between(hours.get(0), hours.get(hours.size() - 1) + HOUR, services))
        .toList();
  }

  /** A cohort's earlier revision may have reached further back than its new one. */
  private void bySums(List<TableFile> fresh) {
    if (!fresh.isEmpty()) {
      add(
          "SELECT DISTINCT epoch_ns(minute) // %1$d * %1$d, service FROM %2$s SEMI JOIN %3$s USING (service, cohort)"
              .formatted(
                  HOUR,
                  scan(Table.CALL_SUMS, around(Table.CALL_SUMS, fresh)),
                  scan(Table.CALL_SUMS, fresh)));
    }
  }

  /** Earlier revisions count too, since a line may have left a service. */
  private void byLedger(List<TableFile> fresh) {
    if (!fresh.isEmpty()) {
      String lines =
          "(SELECT DISTINCT epoch_ns(hour) AS hour, payer.service FROM %s SEMI JOIN %s USING (host, hour) WHERE payer.service IS NOT NULL)"
              .formatted(
                  scan(Table.LEDGER_LINES, around(Table.LEDGER_LINES, fresh)),
                  scan(Table.LEDGER_LINES, fresh));
      add("FROM %s WHERE hour > 0".formatted(lines));
      addStored("SELECT service, 0 AS since FROM %s WHERE hour = 0".formatted(lines));
      // A host that gets an hour of its own no longer costs by its standing lines then.
      add(
          "SELECT DISTINCT epoch_ns(fresh.hour), standing.payer.service FROM %s AS fresh JOIN %s AS standing USING (host) WHERE epoch_ns(fresh.hour) > 0 AND epoch_ns(standing.hour) = 0 AND standing.payer.service IS NOT NULL"
              .formatted(
                  scan(Table.LEDGER_LINES, fresh), scan(Table.LEDGER_LINES, standingFiles())));
    }
  }

  /** The stored hours of each {@code service} that end after its {@code since}. */
  private void addStored(String changes) {
    if (queries.any("FROM (" + changes + ")")) {
      add(
          "SELECT DISTINCT epoch_ns(hour), service FROM %s JOIN (%s) USING (service) WHERE epoch_ns(hour) + %d > since"
              .formatted(queries.database().scan(Table.SERVICE_HOURS), changes, HOUR));
    }
  }

  private void add(String hoursAndServices) {
    queries.each(
        hoursAndServices,
        row ->
            stale
                .computeIfAbsent(PlanQueries.number(row, 0), unused -> new HashSet<>())
                .add(PlanQueries.text(row, 1)));
  }

  private List<TableFile> around(Table table, List<TableFile> files) {
    return files.stream()
        .map(catalog::stats)
        .flatMap(stats -> catalog.overlapping(table, stats.earliest(), stats.latest()).stream())
        .distinct()
        .toList();
  }

  private List<TableFile> standingFiles() {
    return catalog.overlapping(Table.LEDGER_LINES, LedgerLine.STANDING, LedgerLine.STANDING);
  }

  private List<TableFile> ledgerFiles(long since, long until) {
    return Stream.concat(
            standingFiles().stream(),
            catalog.overlapping(Table.LEDGER_LINES, since, until - 1).stream())
        .distinct()
        .toList();
  }

  private String scan(Table table, List<TableFile> files) {
    return queries.database().scan(table, files);
  }

  private List<ServiceOrder> between(long since, long until, List<Service> services) {
    Map<String, Set<String>> hosts = new HashMap<>();
    queries.each(
        "SELECT DISTINCT payer.service, host FROM %s WHERE payer.service IS NOT NULL AND (epoch_ns(hour) = 0 OR %s)"
            .formatted(
                scan(Table.LEDGER_LINES, ledgerFiles(since, until)),
                Sql.between("hour", since, until - 1)),
        row ->
            hosts
                .computeIfAbsent(PlanQueries.text(row, 0), unused -> new HashSet<>())
                .add(PlanQueries.text(row, 1)));
    List<ServiceOrder> orders = new ArrayList<>();
    List<Due> batch = new ArrayList<>();
    long held = 0;
    ToLongFunction<Due> size =
        due ->
            due.rows()
                + ROWS_AN_HOUR
                + (long) ROWS_A_HOST * hosts.getOrDefault(due.service(), Set.of()).size();
    List<Due> all = due(since, until);
    // An hour's services share their row groups, so it stays in one order if it can.
    Map<Long, Long> unbegun =
        all.stream()
            .collect(
                Collectors.groupingBy(due -> due.hour().start(), Collectors.summingLong(size)));
    for (Due due : all) {
      long rows = size.applyAsLong(due);
      long wanted = requireNonNullElse(unbegun.remove(due.hour().start()), rows);
      if (!batch.isEmpty()
          && (held + wanted > MOST_ROWS
              || due.hour().start() - batch.get(0).hour().start() >= 7 * DAY)) {
        orders.add(order(batch, held, hosts, services));
        batch.clear();
        held = 0;
      }
      batch.add(due);
      held += rows;
    }
    if (!batch.isEmpty()) {
      orders.add(order(batch, held, hosts, services));
    }
    return orders;
  }

  /** In order of time. An hour without any sums has no traffic, and needs no result. */
  private List<Due> due(long since, long until) {
    String query =
        """
        SELECT service, hour, coalesce(revision, 0), coalesce(digest, 0), rows
        FROM (
          SELECT service, epoch_ns(minute) // %1$d * %1$d AS hour, (count(*) + sum(parts))::BIGINT AS rows
          FROM %2$s WHERE %3$s GROUP BY 1, 2)
        LEFT JOIN (
          SELECT service, epoch_ns(hour) AS hour, max(revision) AS revision, arg_max(digest, (revision, sequence)) AS digest
          FROM %4$s GROUP BY 1, 2) USING (service, hour)
        ORDER BY hour, service
        """
            .formatted(
                HOUR,
                scan(Table.CALL_SUMS, catalog.overlapping(Table.CALL_SUMS, since, until - 1)),
                Sql.between("minute", since, until - 1),
                scan(
                    Table.SERVICE_HOURS,
                    catalog.overlapping(Table.SERVICE_HOURS, since, until - 1)));
    List<Due> due = new ArrayList<>();
    queries.each(
        query,
        row -> {
          long hour = PlanQueries.number(row, 1);
          String service = PlanQueries.text(row, 0);
          if (stale.getOrDefault(hour, Set.of()).contains(service)
              && catalog.setAsideFiles().stream()
                  .noneMatch(file -> file.holdsUpHour(service, hour))) {
            due.add(
                new Due(
                    service,
                    new HoursOrder.Hour(
                        hour, (int) PlanQueries.number(row, 2), PlanQueries.number(row, 3)),
                    PlanQueries.number(row, 4)));
          }
        });
    return due;
  }

  private ServiceOrder order(
      List<Due> batch, long rows, Map<String, Set<String>> hosts, List<Service> services) {
    Map<String, List<HoursOrder.Hour>> hours =
        batch.stream()
            .collect(
                Collectors.groupingBy(
                    Due::service,
                    TreeMap::new,
                    Collectors.mapping(Due::hour, Collectors.toList())));
    long since = batch.get(0).hour().start();
    long until = batch.get(batch.size() - 1).hour().start() + HOUR;
    // A later cohort that reaches into these hours may have a newer revision that does not.
    long latest =
        catalog.overlapping(Table.CALL_SUMS, since, until - 1).stream()
            .mapToLong(file -> catalog.stats(file).latest())
            .max()
            .orElse(until);
    Set<String> ownHosts =
        hours.keySet().stream()
            .flatMap(service -> hosts.getOrDefault(service, Set.of()).stream())
            .collect(Collectors.toSet());
    return new ServiceOrder(
        catalog.sequence(),
        hours,
        services.stream().filter(each -> hours.containsKey(each.service())).toList(),
        ownHosts,
        paths(
            catalog.holding(
                catalog.overlapping(Table.CALL_SUMS, since, Math.max(latest, until - 1)),
                hours.keySet())),
        paths(catalog.holding(ledgerFiles(since, until), ownHosts)),
        rows);
  }

  private static List<String> paths(List<TableFile> files) {
    return files.stream().map(TableFile::path).toList();
  }
}
