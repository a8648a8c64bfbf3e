package dev.joulebook.dashboards.prometheus;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.billing.MonthToDate;
import dev.joulebook.warehouse.query.LocalEngine;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the month's figures ready on a thread of its own, so that a scrape runs no query. */
final class FleetWatch implements MultiCollector, AutoCloseable {
  private static final Logger LOG = System.getLogger(FleetWatch.class.getName());
  private static final Duration LOOK = Duration.ofSeconds(10);

  /** Assigned hardware goes on costing while no file changes. */
  private static final Duration CLOCK_STEP = Duration.ofMinutes(5);

  /** It rests this many times as long as it worked, since the pipeline needs the same cores. */
  private static final int REST_FACTOR = 20;

  private record Figures(MonthToDate month, List<TableFile> inputs, MetricSnapshots series) {
    boolean holdAt(Instant now) {
      return now.isBefore(month.month().to());
    }
  }

  private final Warehouse warehouse;
  private final Thread thread = new Thread(this::run, "fleet metrics");
  private volatile @Nullable Figures figures;
  private volatile @Nullable LocalEngine working;
  private volatile boolean closed;
  private boolean warned;

  FleetWatch(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public MetricSnapshots collect() {
    Figures last = figures;
    return last != null && last.holdAt(Instant.now()) ? last.series : MetricSnapshots.of();
  }

  @Override
  public void close() {
    closed = true;
    while (thread.isAlive()) {
      thread.interrupt();
      LocalEngine engine = working;
      if (engine != null) {
        engine.cancel();
      }
      LockSupport.parkNanos(10 * Times.MILLISECOND);
    }
  }

  private void run() {
    while (!closed) {
      long start = System.nanoTime();
      try {
        refresh(Instant.now());
        warned = false;
      } catch (RuntimeException failure) {
        // An old figure would keep a budget's alert quiet with no sign.
        figures = null;
        if (!warned && !closed) {
          LOG.log(Level.WARNING, "/metrics has no figures of the fleet: " + failure.getMessage());
        }
        warned = true;
      }
      LockSupport.parkNanos(Math.max(LOOK.toNanos(), REST_FACTOR * (System.nanoTime() - start)));
    }
  }

  /** Reads only the catalog, unless there is a fleet whose figures may have changed. */
  private void refresh(Instant now) {
    Catalog catalog = warehouse.catalog();
    if (files(catalog, Table.HOSTS, Table.HOLDS, Table.ASSIGNMENTS).isEmpty()) {
      figures = null;
      return;
    }
    List<TableFile> inputs = files(catalog, Table.LEDGER_LINES, Table.STATEMENT_LINES);
    Figures last = figures;
    if (last == null
        || !last.inputs.equals(inputs)
        || !last.holdAt(now)
        || now.isAfter(last.month.asOf().plus(CLOCK_STEP))) {
      MonthToDate month = compute(catalog, now);
      figures = new Figures(month, inputs, FleetMetrics.of(month));
    }
  }

  /** In a DuckDB of its own, which takes nothing from the SQL endpoint and frees all at its end. */
  private MonthToDate compute(Catalog catalog, Instant now) {
    Properties settings = new Properties();
    settings.put("threads", "1");
    settings.put("memory_limit", "1000MB");
    LocalEngine engine = new LocalEngine(warehouse, catalog, Database.connect(settings));
    try (Database database = new Database(engine)) {
      working = engine;
      database.execute("SET TimeZone = 'UTC'");
      return MonthToDate.of(database, now);
    } finally {
      working = null;
    }
  }

  private static List<TableFile> files(Catalog catalog, Table... tables) {
    return Stream.of(tables).flatMap(table -> catalog.files(table).stream()).toList();
  }
}
