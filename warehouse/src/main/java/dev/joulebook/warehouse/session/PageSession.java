package dev.joulebook.warehouse.session;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.LocalEngine;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.session.QueryException.Kind;
import dev.joulebook.warehouse.storage.Catalog;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries of one page. Lists of everything come from the kept views. Tables that must agree
 * come from one snapshot, which the page narrows to its own runs or hosts: the rest of the
 * warehouse then costs nothing.
 */
public final class PageSession implements AutoCloseable {
  private static final long LOOK_MS = 50;

  /** The files that a page rests on, as a hash of each table's list. */
  public record Inputs(Warehouse warehouse, Map<Table, Integer> hashes) {
    public boolean haveChanged() {
      return !of(warehouse, warehouse.catalog(), hashes.keySet().stream()).equals(this);
    }

    private static Inputs of(Warehouse warehouse, Catalog catalog, Stream<Table> tables) {
      return new Inputs(
          warehouse,
          tables.collect(
              Collectors.toMap(table -> table, table -> catalog.files(table).hashCode())));
    }
  }

  private final ReadOnlyDatabase database;
  private final LocalEngine engine;
  private final Database snapshot;
  private final Catalog first;
  private final QuerySession shared;
  private final Set<String> sharedViewsRead = new HashSet<>();
  private volatile boolean overdue;

  PageSession(ReadOnlyDatabase database, LocalEngine engine) {
    this.database = database;
    this.engine = engine;
    snapshot = new Database(engine);
    first = engine.catalog();
    shared = database.session();
  }

  /** Does a page's work within the time that a query may take. */
  public <T> T limited(Supplier<T> work) {
    Future<?> watch =
        database.watchdog.scheduleWithFixedDelay(
            () -> {
              overdue = true;
              engine.cancel();
              shared.cancel();
            },
            database.limits.time().toMillis(),
            LOOK_MS,
            TimeUnit.MILLISECONDS);
    try {
      return work.get();
    } catch (IllegalStateException | QueryException failure) {
      throw overdue ? QueryException.overdue(database.limits) : failure;
    } finally {
      watch.cancel(false);
    }
  }

  /** From the kept views, as they are at this moment. */
  public Rows newest(String query) {
    sharedViewsRead.addAll(Views.reachedBy(query));
    try {
      return shared.rows(query);
    } catch (QueryException failure) {
      // The query is ours, so only a limit is the reader's to mend.
      throw EnumSet.of(Kind.STOPPED, Kind.OUT_OF_MEMORY).contains(failure.kind())
          ? failure
          : new IllegalStateException("cannot read the warehouse: " + failure.getMessage());
    }
  }

  /** A user's query, behind the gate and the limits of the SQL endpoint. */
  public QueryResult ask(String query) {
    sharedViewsRead.addAll(Views.reachedBy(query));
    return shared.ask(query);
  }

  /** The warehouse at one moment, no earlier than the session's start. */
  public Database snapshot() {
    return snapshot;
  }

  /** Call it before any query of runs. The results of runs that shared a meter with these stay. */
  public void narrowToRuns(Collection<String> runs) {
    Set<String> neighbours = new TreeSet<>(runs);
    if (!runs.isEmpty()) {
      newest(
              """
              SELECT DISTINCT other.run FROM (FROM _used_meters WHERE %s) AS one
              JOIN _used_meters AS other USING (host, meter, boundary)
              WHERE one.since < other.until AND other.since < one.until"""
                  .formatted(Sql.in("run", runs)))
          .rows()
          .forEach(row -> neighbours.add(String.valueOf(row.get(0))));
    }
    engine.narrow(Table.RESULTS, neighbours);
    engine.narrow(Table.REQUESTS, runs);
    engine.narrow(Table.RUN_EVENTS, runs);
    if (!runs.isEmpty()) {
      // Each of the page's queries would otherwise read the same results from their files.
      engine.createViews("_described");
      engine.execute("CREATE TEMP TABLE _held_results AS FROM _described");
      engine.replaceView("_described", "FROM _held_results");
      for (String view : List.of("_newest", "_results")) {
        engine.replaceView(view, "SELECT * EXCLUDE (terms, curve) FROM _held_results");
      }
    }
  }

  /**
   * Like {@link #narrowToRuns}, for the macros that choose among runs. Their figures come from the
   * kept views, which takes a fraction of the time.
   *
   * @param others a condition on {@code _run_figures}, for more runs whose figures alone are read
   */
  public void narrowToFigures(Collection<String> runs, String others) {
    String own = Sql.among("run", runs);
    Map<String, String> conditions =
        Map.of(
            "runs",
            own,
            "run_flags",
            own,
            "run_gauges",
            own,
            "_run_figures",
            own + " OR " + others,
            "_used_meters",
            "host IN (SELECT host FROM %s WHERE %s)"
                .formatted(SharedViews.keptTable("_used_meters"), own));
    whileCurrent(
        String.join(" ", conditions.keySet()),
        () -> conditions.forEach((view, condition) -> copy(view, condition, "_held_" + view)));
    conditions.keySet().forEach(view -> engine.replaceView(view, "FROM _held_" + view));
    // Or a run that has just been settled would have figures, and no requests.
    engine.refresh();
    Stream.of(Table.RESULTS, Table.REQUESTS, Table.RUN_EVENTS)
        .forEach(table -> engine.narrow(table, runs));
  }

  /**
   * Copies some rows of a kept view into a temporary table of the snapshot. They may be newer than
   * it.
   */
  public void borrow(String view, String condition, String table) {
    whileCurrent(view, () -> copy(view, condition, table));
  }

  /**
   * The services' macros then read the kept hours, and no ledger.
   *
   * @param service null for all
   */
  public void narrowToService(@Nullable String service) {
    if (service != null) {
      engine.narrow(Table.SERVICE_HOURS, List.of(service));
    }
    borrow(
        "_all_service_rows",
        service == null ? "true" : "service = " + Sql.literal(service),
        "_held_service_rows");
    engine.execute(
        """
        CREATE TEMP MACRO _service_rows(from_time, to_time) AS TABLE
        FROM _held_service_rows WHERE hour >= from_time::TIMESTAMPTZ AND hour < to_time::TIMESTAMPTZ""");
    // Their views would be made over every file, though nothing reads them.
    narrowToHosts(List.of());
  }

  /** The hours and ledger lines of these hosts alone. */
  public void narrowToHosts(Collection<String> hosts) {
    Stream.of(Table.HOST_HOURS, Table.LEDGER_LINES, Table.HOLDER_LINES)
        .forEach(table -> engine.narrow(table, hosts));
  }

  /**
   * The readings of these hosts alone, since the first request of the runs that it is narrowed to.
   */
  public void narrowToReadings(Collection<String> hosts) {
    Long since =
        snapshot
            .query("SELECT epoch_ns(min(sent_at)) AS since FROM _requests")
            .named()
            .get(0)
            .total("since");
    engine.narrow(Table.POWER, since == null ? List.of() : hosts, requireNonNullElse(since, 0L));
  }

  private void whileCurrent(String views, Runnable work) {
    sharedViewsRead.addAll(Views.reachedBy(views));
    shared.withCurrent(views, work);
  }

  private void copy(String view, String condition, String table) {
    engine.execute(
        "CREATE TEMP TABLE %s AS FROM %s WHERE %s"
            .formatted(table, SharedViews.keptTable(view), condition));
  }

  public Inputs inputs() {
    Set<String> read = new HashSet<>(engine.views());
    read.addAll(sharedViewsRead);
    return Inputs.of(
        engine.warehouse(),
        first,
        Arrays.stream(Table.values()).filter(table -> read.contains(Views.name(table))));
  }

  @Override
  public void close() {
    try (shared) {
      engine.close();
    }
  }
}
