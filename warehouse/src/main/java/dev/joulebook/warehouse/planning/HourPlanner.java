package dev.joulebook.warehouse.planning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Writes the settle orders of one UTC day's stale host-hours. */
public final class HourPlanner {
  /** A log that was imported with its runs has a copy for each, under a host that is no machine. */
  static final String OF_FLEET =
      "NOT starts_with(host, " + Sql.literal(Contract.privateHost("")) + ")";

  /** An order's readings are held in memory together. */
  private static final long MOST_READINGS = 400_000;

  private record Extent(
      String file, String firstHost, String lastHost, long earliest, long latest) {}

  private final Database database;
  private final StaleHours stale;
  private final Map<String, Set<HoursOrder.Gap>> gaps;
  private final long since;
  private final long until;
  private final List<Extent> extents = new ArrayList<>();

  /** How many readings each host has in each hour. */
  private final SortedMap<String, SortedMap<Long, Long>> readings = new TreeMap<>();

  /** By hour and host, as is the next. */
  private final Map<String, HoursOrder.Hour> settled = new HashMap<>();

  private final Set<String> frozen = new HashSet<>();
  private final Map<String, List<HoursOrder.Span>> runs = new HashMap<>();

  private HourPlanner(StaleHours stale, Map<String, Set<HoursOrder.Gap>> gaps, Database database) {
    this.gaps = gaps;
    this.database = database;
    this.stale = stale;
    since = stale.hosts().firstKey();
    until = stale.hosts().lastKey() + HostHour.NANOS;
  }

  /**
   * The orders, a list for each day that has any. Hours whose readings were pruned keep their
   * results, and those of a day that cannot be read go to {@code failures}. Hours that turn out to
   * be touched too are added to {@code stale}.
   */
  public static Iterator<List<HoursOrder>> days(
      StaleHours stale, Database database, Consumer<HourFailure> failures) {
    Map<String, Set<HoursOrder.Gap>> gaps = GapFinder.find(stale, database);
    return stale.metered().keySet().stream()
        .map(hour -> hour / Times.DAY * Times.DAY)
        .distinct()
        .map(
            day ->
                new HourPlanner(stale.meteredBetween(day, day + Times.DAY), gaps, database)
                    .orders(failures))
        .filter(orders -> !orders.isEmpty())
        .iterator();
  }

  /** Reads back the failures that a settle job staged. */
  public static List<HourFailure> failuresIn(StorageFolder staged, Database database)
      throws IOException {
    Storage storage = database.warehouse().storage();
    List<String> keys =
        storage.list(staged.key() + "/" + Table.ROOT + "/" + Table.FAILURES).stream()
            .map(Storage.Entry::key)
            .toList();
    storage.fetch(keys);
    List<HourFailure> failures = new ArrayList<>();
    for (String key : keys) {
      String query =
          "SELECT host, epoch_ns(hour) AS hour, cause FROM read_parquet(%s)"
              .formatted(Sql.file(storage.readFolder().resolve(key).toString()));
      for (Fields row : database.rows(query, List.of()).named()) {
        failures.add(
            new HourFailure(
                row.required("host", row::text),
                row.required("hour", row::total),
                row.required("cause", row::text)));
      }
    }
    return failures;
  }

  static void setAside(
      Map<Long, Set<String>> hours, RuntimeException unreadable, Consumer<HourFailure> failures) {
    String cause =
        unreadable.getMessage() + "; joulebook doctor looks at the files, and tries again";
    hours.forEach(
        (hour, hosts) ->
            (hosts.isEmpty() ? Set.of(HourFailure.EVERY_HOST) : hosts)
                .forEach(host -> failures.accept(new HourFailure(host, hour, cause))));
  }

  private List<HoursOrder> orders(Consumer<HourFailure> failures) {
    try {
      survey();
    } catch (IllegalStateException unreadable) {
      setAside(stale.hosts(), unreadable, failures);
      return List.of();
    }
    gaps.forEach(
        (host, found) -> {
          for (HoursOrder.Gap gap : within(found, since, until)) {
            for (long hour = gap.start() / HostHour.NANOS * HostHour.NANOS;
                hour < gap.end();
                hour += HostHour.NANOS) {
              readings.computeIfAbsent(host, unused -> new TreeMap<>()).putIfAbsent(hour, 0L);
            }
          }
        });
    if (readings.isEmpty()) {
      return List.of();
    }
    readResults();
    long busiest =
        readings.values().stream().mapToLong(hours -> count(hours, since, until)).max().orElse(0);
    long block = busiest <= MOST_READINGS ? until - since : HostHour.NANOS;
    List<HoursOrder> orders = new ArrayList<>();
    for (long from = since; from < until; from += block) {
      List<HoursOrder.Host> hosts = new ArrayList<>();
      long held = 0;
      for (Map.Entry<String, SortedMap<Long, Long>> host : readings.entrySet()) {
        List<HoursOrder.Hour> hours = hours(host.getKey(), host.getValue(), from, from + block);
        if (!hours.isEmpty()) {
          long more = count(host.getValue(), from, from + block);
          if (held + more > MOST_READINGS && !hosts.isEmpty()) {
            orders.add(order(hosts, from, from + block, held));
            hosts = new ArrayList<>();
            held = 0;
          }
          hosts.add(
              new HoursOrder.Host(
                  host.getKey(),
                  hours,
                  runs.getOrDefault(host.getKey(), List.of()),
                  within(gaps.getOrDefault(host.getKey(), Set.of()), from, from + block)));
          held += more;
        }
      }
      if (!hosts.isEmpty()) {
        orders.add(order(hosts, from, from + block, held));
      }
    }
    return orders;
  }

  /** In an order that does not depend on how they were found. */
  private static List<HoursOrder.Gap> within(Set<HoursOrder.Gap> gaps, long from, long to) {
    return gaps.stream()
        .filter(gap -> gap.start() < to && gap.end() > from)
        .sorted(Comparator.comparing(HoursOrder.Gap::toString))
        .toList();
  }

  /** An hour that has no reading of its own, and lies in no gap, has no energy. */
  private List<HoursOrder.Hour> hours(
      String host, SortedMap<Long, Long> counts, long from, long to) {
    return counts.subMap(from, to).keySet().stream()
        .filter(hour -> stale.has(host, hour))
        .filter(hour -> !frozen.contains(key(hour, host)))
        .map(hour -> settled.getOrDefault(key(hour, host), new HoursOrder.Hour(hour, 0, 0)))
        .toList();
  }

  private static String key(long hour, String host) {
    return hour + " " + host;
  }

  private static long count(SortedMap<Long, Long> hours, long from, long to) {
    return hours.subMap(from, to).values().stream().mapToLong(Long::longValue).sum();
  }

  private HoursOrder order(List<HoursOrder.Host> hosts, long from, long to, long held) {
    byte[] first =
        hosts.stream().map(host -> utf8(host.name())).min(Arrays::compareUnsigned).orElseThrow();
    byte[] last =
        hosts.stream().map(host -> utf8(host.name())).max(Arrays::compareUnsigned).orElseThrow();
    return new HoursOrder(
        database.catalog().sequence(),
        hosts,
        extents.stream()
            .filter(
                file ->
                    file.earliest() <= to + PowerSample.REACH_NANOS
                        && file.latest() >= from - PowerSample.REACH_NANOS)
            .filter(
                file ->
                    Arrays.compareUnsigned(utf8(file.firstHost()), last) <= 0
                        && Arrays.compareUnsigned(utf8(file.lastHost()), first) >= 0)
            .map(Extent::file)
            .sorted()
            .toList(),
        held);
  }

  /** DuckDB orders text by its bytes, and Java does not. */
  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  private void survey() {
    long from = since - PowerSample.REACH_NANOS;
    long to = until + PowerSample.REACH_NANOS;
    List<TableFile> files = ofStaleHosts(database.catalog().files(Table.POWER, from, to));
    if (files.isEmpty()) {
      return;
    }
    String query =
        """
        SELECT filename, host, epoch_ns(sampled_at) // %1$d * %1$d AS hour, count(*) AS readings, min(host) AS first_host, max(host) AS last_host,
          epoch_ns(min(sampled_at)) AS earliest, epoch_ns(max(sampled_at)) AS latest
        FROM %2$s WHERE %3$s AND %4$s GROUP BY GROUPING SETS ((filename), (host, hour))
        """
            .formatted(
                HostHour.NANOS,
                database.scan(Table.POWER, files),
                OF_FLEET,
                Sql.between("sampled_at", from, to));
    for (Fields row : database.rows(query, List.of()).named()) {
      if (row.raw("filename") == null) {
        readings
            .computeIfAbsent(row.required("host", row::text), host -> new TreeMap<>())
            .put(row.required("hour", row::total), row.required("readings", row::total));
      } else {
        extents.add(
            new Extent(
                database.warehouse().fileAt(row.required("filename", row::text)).path(),
                row.required("first_host", row::text),
                row.required("last_host", row::text),
                row.required("earliest", row::total),
                row.required("latest", row::total)));
      }
    }
  }

  private List<TableFile> ofStaleHosts(List<TableFile> files) {
    return stale.ofHosts(files, database.catalog());
  }

  private void readResults() {
    String hours =
        """
        SELECT host, epoch_ns(hour) AS start, max(revision) AS revision, arg_max(input_digest, (revision, sequence)) AS digest,
          arg_max(sequence, (revision, sequence)) AS sequence, count(coarse_s) > 0 AS coarse
        FROM %s WHERE %s GROUP BY 1, 2
        """
            .formatted(
                database.scan(
                    Table.HOST_HOURS,
                    ofStaleHosts(database.catalog().files(Table.HOST_HOURS, since, until - 1))),
                Sql.between("hour", since, until - 1));
    for (Fields row : database.rows(hours, List.of()).named()) {
      long start = row.required("start", row::total);
      String key = key(start, row.required("host", row::text));
      long earliestInput =
          start
              - (row.required("coarse", row::truth) ? HoursOrder.Gap.LONGEST_OF_COUNTER_NANOS : 0);
      if (LongStream.of(start, earliestInput)
          .anyMatch(
              hour ->
                  database
                      .catalog()
                      .pruning()
                      .freezes(hour, row.required("sequence", row::total)))) {
        frozen.add(key);
      }
      settled.put(
          key,
          new HoursOrder.Hour(
              start,
              row.required("revision", name -> row.count(name, 1)),
              (Long) requireNonNull(row.raw("digest"))));
    }
    String windows =
        """
        SELECT DISTINCT unnest(power_reach.hosts) AS host, epoch_ns(point.window_start) AS since, epoch_ns(point.window_end) AS until
        FROM _newest WHERE epoch_ns(point.window_start) < ? AND epoch_ns(point.window_end) > ?
        """;
    for (Fields row : database.query(windows, until, since).named()) {
      // An earlier release let in a blank host.
      runs.computeIfAbsent(requireNonNullElse(row.text("host"), ""), host -> new ArrayList<>())
          .add(
              new HoursOrder.Span(
                  row.required("since", row::total), row.required("until", row::total)));
    }
  }
}
