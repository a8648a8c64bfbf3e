package dev.joulebook.warehouse;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.ProducerFlag;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.result.PowerReach;
import dev.joulebook.model.table.SettleOrder;
import dev.joulebook.model.table.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the files that hold some runs' events, and writes their settle orders. */
public final class OrderBook {
  /** The rows of one run, or of one host, in one file. */
  private record Extent(String file, long rows, long earliest, long latest) {}

  private final Database database;
  private final Map<String, List<RunFact>> facts;
  private final Map<String, List<Extent>> runEvents;
  private final Map<String, List<Extent>> requests;
  private final Map<String, StoredRuns.Newest> newest;

  public OrderBook(Collection<String> runs, Database database) {
    this.database = database;
    StoredRuns stored = new StoredRuns(database);
    facts = stored.facts(runs);
    newest = stored.newest();
    runEvents = extents(database.scan(Table.RUN_EVENTS), "run", runs, "0", "0");
    requests =
        extents(
            database.scan(Table.REQUESTS),
            "run",
            runs,
            "epoch_ns(min(least(scheduled_at, sent_at)))",
            "epoch_ns(max(ended_at))");
  }

  /** False for a name that only verdicts or flags have mentioned so far. */
  public boolean isRun(String run) {
    return requests.containsKey(run)
        || factsOf(run).stream().anyMatch(fact -> !(fact instanceof ProducerFlag));
  }

  public Contract contract(String run) {
    return ContractHistory.among(factsOf(run)).current();
  }

  public Optional<StoredRuns.Newest> newest(String run) {
    return Optional.ofNullable(newest.get(run));
  }

  /** Whether enough requests have come; duplicates count here, so only settling can be sure. */
  public boolean mayBeComplete(String run) {
    long rows = requests.getOrDefault(run, List.of()).stream().mapToLong(Extent::rows).sum();
    return RunEnd.among(factsOf(run)).filter(end -> rows >= end.requests()).isPresent();
  }

  public List<SettleOrder> orders(Collection<String> runs, Predicate<String> silent) {
    Map<String, PowerReach> reaches = new TreeMap<>();
    runs.forEach(run -> reaches.put(run, reach(run)));
    Map<String, List<Extent>> power = powerExtents(reaches.values());
    List<SettleOrder> orders = new ArrayList<>();
    reaches.forEach(
        (run, reach) ->
            orders.add(
                new SettleOrder(
                    run,
                    newest(run).map(StoredRuns.Newest::revision).orElse(0),
                    newest(run).map(StoredRuns.Newest::digest).orElse(""),
                    database.catalog().sequence(),
                    silent.test(run),
                    files(runEvents.getOrDefault(run, List.of()).stream()),
                    files(requests.getOrDefault(run, List.of()).stream()),
                    files(
                        reach.hosts().stream()
                            .flatMap(host -> power.getOrDefault(host, List.of()).stream())
                            .filter(
                                e ->
                                    e.earliest() <= reach.until()
                                        && e.latest() >= reach.since())))));
    // Neighbours in time read the same row groups, which the job keeps for a while.
    orders.sort(
        Comparator.comparingLong(order -> requireNonNull(reaches.get(order.run())).since()));
    return orders;
  }

  /** Holds every window that settling could choose, and the readings around it. */
  private PowerReach reach(String run) {
    Contract contract = contract(run);
    LongSummaryStatistics times = new LongSummaryStatistics();
    for (Extent extent : requests.getOrDefault(run, List.of())) {
      times.accept(extent.earliest());
      times.accept(extent.latest());
    }
    Stream.of(
            ContractKey.WINDOW_START,
            ContractKey.WINDOW_END,
            ContractKey.IDLE_START,
            ContractKey.IDLE_END)
        .filter(contract::has)
        .forEach(key -> times.accept(requireNonNull(contract.integer(key))));
    Long anchor = contract.integer(ContractKey.STARTED_AT);
    if (anchor != null) {
      times.accept(anchor + (times.getCount() == 0 ? 0 : times.getMax() - times.getMin()));
      times.accept(anchor);
      for (Totals totals : Event.only(Totals.class, factsOf(run))) {
        times.accept(anchor + Math.round(requireNonNullElse(totals.durationS(), 0.0) * 1e9));
      }
    }
    if (times.getCount() == 0) {
      return new PowerReach(List.of(), 0, 0);
    }
    List<String> hosts = new ArrayList<>(contract.list(ContractKey.HOSTS));
    hosts.add(Contract.privateHost(run));
    return new PowerReach(
        hosts, times.getMin() - PowerSample.REACH_NANOS, times.getMax() + PowerSample.REACH_NANOS);
  }

  private Map<String, List<Extent>> powerExtents(Collection<PowerReach> reaches) {
    Set<String> hosts = new HashSet<>();
    Set<TableFile> files = new TreeSet<>();
    long since = Long.MAX_VALUE;
    long until = 0;
    for (PowerReach reach : reaches.stream().filter(each -> !each.hosts().isEmpty()).toList()) {
      hosts.addAll(reach.hosts());
      since = Math.min(since, reach.since());
      until = Math.max(until, reach.until());
      files.addAll(
          database
              .catalog()
              .files(Table.POWER, Times.utcDay(reach.since()), Times.utcDay(reach.until())));
    }
    if (files.isEmpty()) {
      return Map.of();
    }
    // By the evening, a large fleet's day is hundreds of files, each with rows of every host.
    return extents(
        "(FROM %s WHERE %s)"
            .formatted(database.scan(Table.POWER, files), Sql.between("sampled_at", since, until)),
        "host",
        hosts,
        "epoch_ns(min(sampled_at))",
        "epoch_ns(max(sampled_at))");
  }

  private Map<String, List<Extent>> extents(
      String table, String key, Collection<String> keys, String earliest, String latest) {
    String query =
        "SELECT %s AS key, filename, count(*) AS rows, %s AS earliest, %s AS latest FROM %s WHERE %s GROUP BY 1, 2"
            .formatted(key, earliest, latest, table, Sql.in(key, keys));
    Map<String, List<Extent>> extents = new HashMap<>();
    for (Fields row : database.rows(query, List.of()).named()) {
      extents
          .computeIfAbsent(row.required("key", row::text), unused -> new ArrayList<>())
          .add(
              new Extent(
                  row.required("filename", row::text),
                  row.required("rows", row::total),
                  row.required("earliest", row::total),
                  row.required("latest", row::total)));
    }
    return extents;
  }

  private List<RunFact> factsOf(String run) {
    return facts.getOrDefault(run, List.of());
  }

  private static List<String> files(Stream<Extent> extents) {
    return extents.map(Extent::file).distinct().sorted().toList();
  }
}
