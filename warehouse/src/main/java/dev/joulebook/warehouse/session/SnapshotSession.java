package dev.joulebook.warehouse.session;

import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.LocalEngine;
import dev.joulebook.warehouse.query.QueryEngine;
import java.sql.SQLException;
import java.util.List;
import java.util.SortedSet;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One command's queries in a {@link ReadOnlyDatabase}. All see the same files, so that the tables
 * of one answer agree. Rows are streamed, so the limit of time is on the wait for each.
 */
public final class SnapshotSession implements AutoCloseable {
  private static final long LOOK_MS = 50;

  /** A query may put its rows into a temporary table, which no other session sees. */
  private static final Pattern INTO_OWN_TABLE =
      Pattern.compile(
          "^(CREATE OR REPLACE TEMP TABLE _\\w+ AS|INSERT INTO temp\\.main\\._\\w+ BY NAME) ");

  private final ReadOnlyDatabase database;
  private final LocalEngine engine;
  private int scans;
  private volatile long lastRowAt;
  private volatile boolean overdue;

  SnapshotSession(ReadOnlyDatabase database, LocalEngine engine) {
    this.database = database;
    this.engine = engine;
  }

  /** Throws a {@link QueryException}, perhaps after some rows. */
  public synchronized void run(String query, List<Object> parameters, RowSink sink) {
    lastRowAt = System.nanoTime();
    overdue = false;
    Future<?> watch =
        database.watchdog.scheduleWithFixedDelay(
            this::cancelIfOverdue, LOOK_MS, LOOK_MS, TimeUnit.MILLISECONDS);
    try {
      engine.run(
          QueryGate.parsing(INTO_OWN_TABLE.matcher(query).replaceFirst("")),
          List.of(),
          RowSink.of(tree -> QueryGate.check(String.valueOf(tree.get(0)), database.views.names())));
      engine.createViews(query);
      engine.run(query, parameters, timed(sink));
    } catch (SQLException | IllegalStateException failure) {
      if (overdue) {
        throw QueryException.overdue(database.limits);
      } else if (failure instanceof SQLException failed) {
        throw QueryException.explaining(failed, database.limits);
      }
      throw new QueryException(QueryException.Kind.FAULT, String.valueOf(failure.getMessage()));
    } finally {
      watch.cancel(false);
    }
  }

  /** Makes a view of some of a table's files, which a query may not name, and returns its name. */
  public synchronized String view(Function<QueryEngine, String> scan) {
    String name = "_scan_" + ++scans;
    engine.execute("CREATE TEMP VIEW %s AS FROM %s".formatted(name, scan.apply(engine)));
    return name;
  }

  public SortedSet<Long> staleHours() {
    return engine.staleHours();
  }

  @Override
  public void close() {
    engine.cancel();
    synchronized (this) {
      engine.close();
    }
  }

  private void cancelIfOverdue() {
    if (System.nanoTime() - lastRowAt > database.limits.time().toNanos()) {
      overdue = true;
      engine.cancel();
    }
  }

  private RowSink timed(RowSink sink) {
    return new RowSink() {
      @Override
      public void start(List<String> columns) {
        sink.start(columns);
      }

      @Override
      public void row(List<? extends @Nullable Object> values) {
        sink.row(values);
        lastRowAt = System.nanoTime();
      }

      @Override
      public void end() {
        sink.end();
      }
    };
  }
}
