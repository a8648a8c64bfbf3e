package dev.joulebook.warehouse.session;

import static java.util.Objects.requireNonNull;

import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.Catalog;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;

/**
 * The views of a database that many clients share. Each query brings up to date only what it can
 * reach, so the event files that come every second cost a query of results nothing. A kept view is
 * computed outside the lock, so only the queries that need it wait for it.
 */
final class SharedViews {
  /** Small, dear to compute and read by many panels: held as tables until their files change. */
  static final Set<String> KEPT =
      Set.of(
          "_summaries",
          "runs",
          "operating_points",
          "run_energy",
          "run_costs",
          "run_flags",
          "run_gauges",
          "_headlines",
          "_used_meters",
          "_run_figures",
          "curves",
          "_run_spans",
          "_point_labels",
          "_history",
          "_line_changes",
          "_fleet_days",
          "closed_lines",
          "_present_days",
          "_holder_days",
          "_all_service_rows",
          "_all_service_uses",
          "tenant_bill");

  /** Hardware that is held goes on costing while no file changes. */
  private static final Duration CLOCK_STEP = Duration.ofMinutes(1);

  /** Soon enough for the next computation to be ready before the last one runs out. */
  private static final Duration CLOCK_AHEAD = Duration.ofSeconds(50);

  /** A view that nobody has read for this long is no longer computed ahead. */
  private static final Duration INTEREST = Duration.ofDays(1);

  /**
   * Files may change faster than a view is computed; a query then stops all others, to get its
   * turn.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final long LOOK_MS = 50;

  private static final Pattern HEAD = Pattern.compile("CREATE OR REPLACE TEMP (VIEW|MACRO) (\\w+)");

  /** Runs statements on the caller's connection. */
  @FunctionalInterface
  interface Executor {
    /** The caller closes the statement, once it has read any rows. */
    Statement run(String sql) throws SQLException;

    default void execute(String sql) throws SQLException {
      run(sql).close();
    }
  }

  /** Fixes what a reader will see. Others wait meanwhile, so it must be quick. */
  @FunctionalInterface
  interface Snapshot {
    void take() throws SQLException;
  }

  /** Fair, so that a dashboard's panels are answered in order. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final Condition computed = lock.newCondition();

  private final Warehouse warehouse;
  private final Map<String, String> definitions = new LinkedHashMap<>();
  private final Set<String> readingTheClock = new HashSet<>();

  /** When each was computed, for those whose files have not changed since. */
  private final Map<String, Long> current = new HashMap<>();

  private final Map<String, ViewPatcher.Basis> bases = new HashMap<>();
  private final Map<String, Long> readAt = new HashMap<>();
  private final Set<String> names;

  /**
   * The views that are being computed, and whether their files are still those that it began with.
   */
  private final Map<String, Boolean> underWay = new HashMap<>();

  /** Creates every view, over no files, so that tools can list them all. */
  SharedViews(Warehouse warehouse, Executor database) throws SQLException {
    this.warehouse = warehouse;
    definitions.putAll(Views.neededBy("SHOW TABLES", Catalog.EMPTY, warehouse::fetch));
    names = Set.copyOf(definitions.keySet());
    for (String statement : definitions.values()) {
      database.execute(shared(statement));
    }
    KEPT.stream()
        .filter(
            name ->
                Views.reachedBy(name).stream()
                    .anyMatch(input -> definition(input).contains("now()")))
        .forEach(readingTheClock::add);
  }

  static String keptTable(String view) {
    return "joulebook.main._kept_" + view;
  }

  /** Of views and macros. */
  Set<String> names() {
    return names;
  }

  /**
   * Takes a snapshot at a moment when all that the query can reach is up to date.
   *
   * @param stopIfDue is called now and then while this waits, and may throw
   */
  void prepare(String query, Snapshot snapshot, Executor database, Runnable stopIfDue)
      throws SQLException, InterruptedException {
    Set<String> reached = Views.reachedBy(query);
    long start = System.nanoTime();
    while (!lock.tryLock(LOOK_MS, TimeUnit.MILLISECONDS)) {
      stopIfDue.run();
    }
    try {
      reached.stream().filter(KEPT::contains).forEach(name -> readAt.put(name, start));
      List<String> stale = stale(reached, CLOCK_STEP, database);
      while (!stale.isEmpty() && System.nanoTime() - start < PATIENCE.toNanos()) {
        computeOrAwait(stale.get(0), database, stopIfDue);
        stale = stale(reached, CLOCK_STEP, database);
      }
      for (String name : stale) {
        long now = System.nanoTime();
        bases.remove(name);
        database.execute(
            "CREATE OR REPLACE TABLE main._kept_%s AS %s".formatted(name, query(name)));
        keep(name, now, database);
      }
      snapshot.take();
    } finally {
      lock.unlock();
    }
  }

  /** Computes the next view that readers will want; false if none is due. */
  boolean computeAhead(Executor database) throws InterruptedException {
    lock.lockInterruptibly();
    try {
      readAt.values().removeIf(then -> System.nanoTime() - then > INTEREST.toNanos());
      List<String> stale =
          readAt.isEmpty() ? List.of() : stale(Set.copyOf(readAt.keySet()), CLOCK_AHEAD, database);
      if (!stale.isEmpty()) {
        computeOrAwait(stale.get(0), database, () -> {});
      }
      return !stale.isEmpty();
    } catch (SQLException | RuntimeException failure) {
      // The next reader meets the same failure, and can be told.
      readAt.clear();
      return false;
    } finally {
      lock.unlock();
    }
  }

  /** Lets go of the lock meanwhile. */
  private void computeOrAwait(String name, Executor database, Runnable stopIfDue)
      throws SQLException, InterruptedException {
    if (underWay.putIfAbsent(name, true) != null) {
      while (!computed.await(LOOK_MS, TimeUnit.MILLISECONDS) && underWay.containsKey(name)) {
        stopIfDue.run();
      }
      return;
    }
    long start = System.nanoTime();
    try {
      ViewPatcher.Patch patch = computeUnlocked(name, database);
      if (underWay.getOrDefault(name, false)) {
        current.remove(name);
        apply(patch, name, database);
        keep(name, start, database);
      }
    } finally {
      underWay.remove(name);
      computed.signalAll();
    }
  }

  private ViewPatcher.Patch computeUnlocked(String name, Executor database) throws SQLException {
    String query = query(name);
    ViewPatcher.Basis basis = bases.get(name);
    lock.unlock();
    try {
      ViewPatcher.Patch patch = ViewPatcher.plan(name, query, basis, database);
      database.execute("CREATE OR REPLACE TABLE main._next_%s AS %s".formatted(name, patch.rows()));
      return patch;
    } finally {
      lock.lock();
    }
  }

  /**
   * Nobody reads the table until it is current, and one that this leaves half done has no basis.
   */
  private void apply(ViewPatcher.Patch patch, String name, Executor database) throws SQLException {
    bases.remove(name);
    database.execute(
        patch.replaces() == null
            ? "DROP TABLE IF EXISTS main._kept_%1$s; ALTER TABLE main._next_%1$s RENAME TO _kept_%1$s"
                .formatted(name)
            : "DELETE FROM main._kept_%1$s WHERE %2$s; INSERT INTO main._kept_%1$s FROM main._next_%1$s"
                .formatted(name, patch.replaces()));
    if (patch.basis() != null) {
      bases.put(name, patch.basis());
    }
  }

  /**
   * Points these views at the present files, and returns the kept ones that must be computed, each
   * after its inputs.
   */
  private List<String> stale(Set<String> reached, Duration byTheClock, Executor database)
      throws SQLException {
    Map<String, String> statements =
        Views.neededBy(String.join(" ", reached), warehouse.catalog(), warehouse::fetch);
    for (Map.Entry<String, String> view : statements.entrySet()) {
      String name = view.getKey();
      if (!view.getValue().equals(definition(name))) {
        current.keySet().removeIf(kept -> Views.reachedBy(kept).contains(name));
        underWay.replaceAll((kept, good) -> good && !Views.reachedBy(kept).contains(name));
        database.execute(shared(view.getValue()));
        definitions.put(name, view.getValue());
      }
    }
    return statements.keySet().stream()
        .filter(name -> KEPT.contains(name) && isStale(name, byTheClock))
        .toList();
  }

  private boolean isStale(String name, Duration byTheClock) {
    Long computedAt = current.get(name);
    return computedAt == null
        || (readingTheClock.contains(name)
            && System.nanoTime() - computedAt > byTheClock.toNanos());
  }

  private String query(String name) {
    return definition(name).replaceFirst("(?s)^.*?" + HEAD + " AS\\s(.*);\\s*$", "$3");
  }

  private void keep(String name, long computedAt, Executor database) throws SQLException {
    database.execute(
        "CREATE OR REPLACE VIEW %s AS FROM main._kept_%s".formatted(qualified(name), name));
    current.put(name, computedAt);
  }

  private String definition(String name) {
    return requireNonNull(definitions.get(name));
  }

  /** Temporary views would belong to one connection. */
  private static String shared(String statement) {
    return HEAD.matcher(statement)
        .replaceFirst(
            head -> "CREATE OR REPLACE " + head.group(1) + " " + qualified(head.group(2)));
  }

  /** PostgreSQL's tools look in the schema public, and so see no internal view. */
  private static String qualified(String name) {
    return (name.startsWith("_") ? "main." : "public.") + name;
  }
}
