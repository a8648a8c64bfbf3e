package dev.joulebook.warehouse.planning;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.LedgerOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the orders for the ledger lines of stale host-hours, whose energy must be settled and
 * committed.
 */
public final class LedgerPlanner {
  private static final long HOUR = HostHour.NANOS;
  private static final long DAY = 24 * HOUR;

  /** An order's inputs are held in memory together. */
  private static final int MOST_HOURS = 2048;

  /**
   * The hours that have energy, holds or lines. A digest counts only while its holders' lines are
   * there too.
   */
  private static final String HOURS =
      """
      WITH stored AS (
        SELECT host, hour, max(revision) AS revision, arg_max(digest, (revision, sequence)) AS digest,
          max((revision, sequence)) FILTER (payer.tenure LIKE '%%hold') = max((revision, sequence)) AS held
        FROM %2$s WHERE %1$s GROUP BY host, hour),
      holders AS (SELECT DISTINCT host, hour, revision, true AS whole FROM %3$s WHERE %1$s),
      wanted AS (
        SELECT host, hour FROM stored UNION SELECT host, hour FROM %4$s WHERE %1$s
        UNION FROM (SELECT host, make_timestamp_ns(hour * %6$d) AS hour FROM (%5$s)) WHERE %1$s)
      SELECT host, epoch_ns(hour), coalesce(stored.revision, 0), coalesce(if(held AND whole IS NULL, 0, digest), 0)
      FROM wanted LEFT JOIN stored USING (host, hour) LEFT JOIN holders USING (host, hour, revision) WHERE %7$s
      """;

  private final Database database;
  private final Catalog catalog;
  private final StaleHours stale;
  private final Set<String> seen = new HashSet<>();
  private @Nullable LedgerTerms terms;

  public LedgerPlanner(StaleHours stale, Database database) {
    this.database = database;
    this.stale = stale;
    catalog = database.catalog();
  }

  /**
   * A list for each month, and a last one for standing lines. What cannot be planned goes to {@code
   * failures}.
   */
  public Iterator<List<LedgerOrder>> orders(Consumer<HourFailure> failures) {
    List<YearMonth> months =
        stale.hosts().tailMap(LedgerLine.STANDING + 1).keySet().stream()
            .map(hour -> YearMonth.from(Times.utcDay(hour)))
            .distinct()
            .toList();
    Stream<Supplier<List<LedgerOrder>>> hourly =
        months.stream()
            .map(
                month ->
                    () -> {
                      SortedMap<Long, Set<String>> hours =
                          stale.hosts().subMap(start(month), start(month.plusMonths(1)));
                      return guarded(
                          hours, failures, () -> hourly(hours.firstKey(), hours.lastKey() + HOUR));
                    });
    Supplier<List<LedgerOrder>> standing =
        () -> guarded(Map.of(LedgerLine.STANDING, Set.of()), failures, this::standing);
    return Stream.concat(hourly, Stream.of(standing)).toList().stream()
        .map(Supplier::get)
        .iterator();
  }

  private static long start(YearMonth month) {
    return month.atDay(1).toEpochDay() * DAY;
  }

  private static List<LedgerOrder> guarded(
      Map<Long, Set<String>> hours,
      Consumer<HourFailure> failures,
      Supplier<List<LedgerOrder>> planning) {
    try {
      return planning.get();
    } catch (IllegalStateException | BadInputException unreadable) {
      HourPlanner.setAside(hours, unreadable, failures);
      return List.of();
    }
  }

  private LedgerTerms terms() {
    terms = terms != null ? terms : new LedgerTerms(database);
    return terms;
  }

  private List<LedgerOrder> hourly(long since, long until) {
    SortedMap<Long, SortedMap<String, List<HoursOrder.Hour>>> days = new TreeMap<>();
    eachHour(
        since,
        until,
        (host, hour) -> {
          if (stale.has(host, hour.start())) {
            seen.add(host);
            days.computeIfAbsent(hour.start() / DAY * DAY, day -> new TreeMap<>())
                .computeIfAbsent(host, unused -> new ArrayList<>())
                .add(hour);
          }
        });
    List<LedgerOrder> orders = new ArrayList<>();
    days.forEach(
        (day, hosts) ->
            orders.addAll(pack(hosts, Math.max(day, since), Math.min(day + DAY, until))));
    return orders;
  }

  /** Also those of a host that is seen for the first time. */
  private List<LedgerOrder> standing() {
    Map<String, HoursOrder.Hour> stored = new HashMap<>();
    eachHour(LedgerLine.STANDING, LedgerLine.STANDING + 1, stored::put);
    Set<String> hosts = new HashSet<>(seen);
    if (stale.hosts().containsKey(LedgerLine.STANDING)) {
      hosts.addAll(stored.keySet());
      hosts.addAll(terms().namedHosts());
    }
    SortedMap<String, List<HoursOrder.Hour>> due = new TreeMap<>();
    hosts.stream()
        .filter(host -> !stored.containsKey(host) || stale.has(host, LedgerLine.STANDING))
        .forEach(
            host ->
                due.put(
                    host,
                    List.of(
                        stored.getOrDefault(
                            host, new HoursOrder.Hour(LedgerLine.STANDING, 0, 0)))));
    return pack(due, LedgerLine.STANDING, Times.END);
  }

  private void eachHour(long since, long until, BiConsumer<String, HoursOrder.Hour> visitor) {
    Function<Table, String> scan =
        table -> database.scan(table, catalog.files(table, since, until - 1));
    String holds =
        "(FROM %s WHERE valid_from < make_timestamp_ns(%d) AND valid_to > make_timestamp_ns(%d))"
            .formatted(database.scan(Table.HOLDS, catalog.holds(since, until - 1)), until, since);
    String query =
        HOURS.formatted(
            Sql.between("hour", since, until - 1),
            scan.apply(Table.LEDGER_LINES),
            scan.apply(Table.HOLDER_LINES),
            scan.apply(Table.HOST_HOURS),
            AffectedHours.hoursOf(holds),
            HOUR,
            HourPlanner.OF_FLEET);
    for (List<@Nullable Object> row : database.rows(query, List.of()).rows()) {
      visitor.accept(
          (String) requireNonNull(row.get(0)),
          new HoursOrder.Hour(
              number(row, 1).longValue(), number(row, 2).intValue(), number(row, 3).longValue()));
    }
  }

  private static Number number(List<@Nullable Object> row, int column) {
    return (Number) requireNonNull(row.get(column));
  }

  private List<LedgerOrder> pack(
      SortedMap<String, List<HoursOrder.Hour>> hosts, long since, long until) {
    List<LedgerOrder> orders = new ArrayList<>();
    List<LedgerOrder.Machine> machines = new ArrayList<>();
    int held = 0;
    for (Map.Entry<String, List<HoursOrder.Hour>> host : hosts.entrySet()) {
      machines.add(terms().machine(host.getKey(), host.getValue(), since, until));
      held += host.getValue().size();
      if (held >= MOST_HOURS || host.getKey().equals(hosts.lastKey())) {
        orders.add(order(List.copyOf(machines), since, until));
        machines.clear();
        held = 0;
      }
    }
    return orders;
  }

  private LedgerOrder order(List<LedgerOrder.Machine> machines, long since, long until) {
    if (since == LedgerLine.STANDING) {
      return new LedgerOrder(
          catalog.sequence(),
          machines,
          terms().owners(),
          List.of(),
          List.of(),
          List.of(),
          List.of());
    }
    List<String> names = machines.stream().map(LedgerOrder.Machine::name).toList();
    Function<List<TableFile>, List<String>> paths =
        files -> catalog.holding(files, names).stream().map(TableFile::path).toList();
    // A correction starts when its hold does, and may end before these hours.
    long earliestHold =
        catalog.holding(catalog.holds(since, until - 1), names).stream()
            .mapToLong(file -> catalog.stats(file).earliest())
            .min()
            .orElse(since);
    return new LedgerOrder(
        catalog.sequence(),
        machines,
        terms().owners(),
        terms().tariffs(since, until),
        paths.apply(catalog.files(Table.HOST_HOURS, since, until - 1)),
        paths.apply(catalog.holds(Math.min(since, earliestHold), until - 1)),
        paths.apply(catalog.files(Table.GAUGES, since - Gauge.REACH_NANOS, until - 1)));
  }
}
