package dev.joulebook.warehouse.planning;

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
import dev.joulebook.model.result.ShareBlock;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.SettleOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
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
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the files that hold some runs' events, and writes their settle orders. */
public final class SettlementPlanner {
  /** Above this many rows, it is worth a query to know a run's size exactly. */
  private static final long MANY_REQUESTS = 20_000;

  /** The rows of one run, or of one host, in one file. */
  private record Extent(TableFile file, long rows, long earliest, long latest) {
    /** About how many, if they are evenly spread. */
    long rowsIn(PowerReach reach) {
      double shared = Math.min(latest, reach.until()) - Math.max(earliest, reach.since()) + 1.0;
      return Math.round(rows * shared / (latest - earliest + 1.0));
    }
  }

  private final Database database;
  private final Map<String, List<RunFact>> facts;
  private final Map<String, List<Extent>> runEvents;
  private final Map<String, List<Extent>> requests;
  private final Map<String, StoredRuns.Newest> newest;

  public SettlementPlanner(Collection<String> runs, Database database) {
    this.database = database;
    StoredRuns stored = new StoredRuns(database);
    facts = stored.facts(runs);
    newest = stored.newest(runs);
    runEvents = extents(database.scanFor(Table.RUN_EVENTS, runs), "run", runs, "0", "0");
    requests =
        extents(
            database.scanFor(Table.REQUESTS, runs),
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
    long rows = requestRows(run);
    return RunEnd.among(factsOf(run)).filter(end -> rows >= end.requests()).isPresent();
  }

  private long requestRows(String run) {
    return requests.getOrDefault(run, List.of()).stream().mapToLong(Extent::rows).sum();
  }

  public List<RunOrder> orders(Collection<String> runs, Predicate<String> silent) {
    Map<String, PowerReach> reaches = new TreeMap<>();
    runs.forEach(run -> reaches.put(run, reach(run)));
    Function<PowerReach, List<Extent>> powerIn = powerExtents(reaches.values());
    Map<String, RunOrder.Size> large = largeSizes(runs);
    Map<String, List<ShareBlock>> shares = storedShares(runs);
    List<RunOrder> orders = new ArrayList<>();
    reaches.forEach(
        (run, reach) -> {
          List<Extent> power = powerIn.apply(reach);
          RunOrder.Size size = large.getOrDefault(run, new RunOrder.Size(requestRows(run), 0, 0));
          orders.add(
              new RunOrder(
                  new SettleOrder(
                      run,
                      newest(run).map(StoredRuns.Newest::revision).orElse(0),
                      newest(run).map(StoredRuns.Newest::digest).orElse(""),
                      database.catalog().sequence(),
                      silent.test(run),
                      files(runEvents.getOrDefault(run, List.of())),
                      files(requests.getOrDefault(run, List.of())),
                      files(power),
                      gaugeFiles(reach)),
                  contract(run).json(),
                  new RunOrder.Size(
                      size.requests(),
                      size.textBytes(),
                      power.stream().mapToLong(each -> each.rowsIn(reach)).sum()),
                  reach,
                  shares.getOrDefault(run, List.of())));
        });
    // Neighbours in time read the same row groups, which the job keeps for a while.
    orders.sort(Comparator.comparingLong(order -> order.reach().since()));
    return orders;
  }

  /** Repeats take no memory, so they are counted out where the run's end does not rule them out. */
  private Map<String, RunOrder.Size> largeSizes(Collection<String> runs) {
    Map<String, RunOrder.Size> sizes = new HashMap<>();
    for (String run : runs) {
      long rows = requestRows(run);
      if (rows > MANY_REQUESTS) {
        boolean distinct =
            RunEnd.among(factsOf(run)).filter(end -> rows <= end.requests()).isPresent();
        String query =
            """
            SELECT count(%s id) AS requests, avg(strlen(id) + coalesce(strlen(task), 0) + coalesce(strlen(error), 0)) AS bytes
            FROM %s WHERE run = ?
            """
                .formatted(
                    distinct ? "" : "DISTINCT",
                    database.scan(
                        Table.REQUESTS,
                        requireNonNull(requests.get(run)).stream().map(Extent::file).toList()));
        Fields row = database.rows(query, List.of(run)).named().get(0);
        long count = row.required("requests", row::total);
        sizes.put(
            run,
            new RunOrder.Size(count, Math.round(count * row.required("bytes", row::number)), 0));
      }
    }
    return sizes;
  }

  /** A block whose file was lost is left out, and so is written again. */
  private Map<String, List<ShareBlock>> storedShares(Collection<String> runs) {
    List<String> settled =
        runs.stream()
            .filter(run -> newest(run).filter(last -> last.revision() > 0).isPresent())
            .toList();
    Map<String, List<ShareBlock>> blocks = new HashMap<>();
    if (settled.isEmpty()) {
      return blocks;
    }
    String query =
        """
        SELECT run, epoch_ns(item.last_sent_at) AS last_sent_at, item.digest
        FROM (SELECT run, unnest(share_blocks) AS item FROM _newest WHERE %1$s)
        WHERE (run, item.digest) IN (SELECT DISTINCT (run, block) FROM %2$s WHERE %1$s)
        ORDER BY last_sent_at
        """
            .formatted(Sql.in("run", settled), database.scanFor(Table.REQUEST_SHARES, settled));
    for (List<@Nullable Object> row : database.query(query).rows()) {
      blocks
          .computeIfAbsent((String) requireNonNull(row.get(0)), unused -> new ArrayList<>())
          .add(
              new ShareBlock((Long) requireNonNull(row.get(1)), (Long) requireNonNull(row.get(2))));
    }
    return blocks;
  }

  /** Holds every window that settling could choose, and the readings around it. */
  public PowerReach reach(String run) {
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
      times.accept(after(anchor, times.getCount() == 0 ? 0 : times.getMax() - times.getMin()));
      times.accept(anchor);
      for (Totals totals : Event.only(Totals.class, factsOf(run))) {
        times.accept(after(anchor, Math.round(requireNonNullElse(totals.durationS(), 0.0) * 1e9)));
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

  private static long after(long start, long nanos) {
    return start + Math.min(nanos, Times.END - start);
  }

  /** Finds the rows of readings in each of these reaches. */
  private Function<PowerReach, List<Extent>> powerExtents(Collection<PowerReach> reaches) {
    Set<String> hosts = new HashSet<>();
    Set<TableFile> files = new TreeSet<>();
    long since = Long.MAX_VALUE;
    long until = 0;
    for (PowerReach reach : reaches.stream().filter(each -> !each.hosts().isEmpty()).toList()) {
      hosts.addAll(reach.hosts());
      since = Math.min(since, reach.since());
      until = Math.max(until, reach.until());
      files.addAll(powerFiles(reach));
    }
    if (files.isEmpty()) {
      return reach -> List.of();
    }
    try {
      // By the evening, a large fleet's day is hundreds of files, each with rows of every host.
      Map<String, List<Extent>> byHost =
          extents(
              "(FROM %s WHERE %s)"
                  .formatted(
                      database.scan(Table.POWER, files), Sql.between("sampled_at", since, until)),
              "host",
              hosts,
              "epoch_ns(min(sampled_at))",
              "epoch_ns(max(sampled_at))");
      return reach ->
          reach.hosts().stream()
              .flatMap(host -> byHost.getOrDefault(host, List.of()).stream())
              .filter(rows -> rows.earliest() <= reach.until() && rows.latest() >= reach.since())
              .toList();
    } catch (IllegalStateException unreadable) {
      // Each run then reads its days whole, and only those that meet the bad file are set aside.
      return reach -> powerFiles(reach).stream().map(file -> new Extent(file, 0, 0, 0)).toList();
    }
  }

  private List<TableFile> powerFiles(PowerReach reach) {
    Catalog catalog = database.catalog();
    return catalog.holding(catalog.files(Table.POWER, reach.since(), reach.until()), reach.hosts());
  }

  private List<String> gaugeFiles(PowerReach reach) {
    Catalog catalog = database.catalog();
    return catalog
        .holding(catalog.files(Table.GAUGES, reach.since(), reach.until()), reach.hosts())
        .stream()
        .map(TableFile::path)
        .toList();
  }

  private Map<String, List<Extent>> extents(
      String table, String key, Collection<String> keys, String earliest, String latest) {
    String query =
        "SELECT %s AS key, filename, count(*) AS rows, %s AS earliest, %s AS latest FROM %s WHERE %s GROUP BY 1, 2"
            .formatted(key, earliest, latest, table, Sql.in(key, keys));
    Map<String, List<Extent>> extents = new HashMap<>();
    for (Fields row : database.rows(query, List.of()).named()) {
      extents
          .computeIfAbsent((String) requireNonNull(row.raw("key")), unused -> new ArrayList<>())
          .add(
              new Extent(
                  database.warehouse().fileAt(row.required("filename", row::text)),
                  row.required("rows", row::total),
                  row.required("earliest", row::total),
                  row.required("latest", row::total)));
    }
    return extents;
  }

  private List<RunFact> factsOf(String run) {
    return facts.getOrDefault(run, List.of());
  }

  private static List<String> files(List<Extent> extents) {
    return extents.stream().map(extent -> extent.file().path()).distinct().sorted().toList();
  }
}
