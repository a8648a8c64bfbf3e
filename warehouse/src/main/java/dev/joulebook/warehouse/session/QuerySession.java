package dev.joulebook.warehouse.session;

import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowCollector;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.query.RunningStatement;
import dev.joulebook.warehouse.query.SqlValues;
import dev.joulebook.warehouse.session.QueryException.Kind;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** One client of a {@link ReadOnlyDatabase}. Only {@link #cancel} may come from another thread. */
public final class QuerySession implements AutoCloseable {
  private static final long LOOK_MS = 50;

  @FunctionalInterface
  private interface Work<T> {
    T run() throws SQLException;
  }

  private final ReadOnlyDatabase database;
  private final Connection connection;
  private final RunningStatement running;
  private volatile boolean cancelled;
  private volatile long deadline;

  QuerySession(ReadOnlyDatabase database, Connection connection) {
    this.database = database;
    this.connection = connection;
    running = new RunningStatement(connection);
  }

  /** Runs a query to its end, so that an error never follows a part of the rows. */
  public QueryResult ask(String query) {
    return guarded(
        query,
        () -> {
          List<QueryResult.Field> fields = fields(query);
          return new QueryResult(fields, run(bounded(query, fields)));
        });
  }

  /** For the product's own queries, whose answers are small: typed values, and no limit on rows. */
  Rows rows(String query) {
    return guarded(
        query,
        () -> {
          try (Statement statement = run(query);
              ResultSet results = statement.getResultSet()) {
            RowCollector rows = new RowCollector();
            SqlValues.copy(results, rows);
            return rows.rows();
          }
        });
  }

  /**
   * Does something at a moment when the kept views that a text names are up to date, and cannot be
   * replaced.
   */
  void withCurrent(String views, Runnable work) {
    cancelled = false;
    deadline = System.nanoTime() + database.limits.time().toNanos();
    try {
      database.views.prepare(views, work::run, this::run, this::stopIfDue);
    } catch (SQLException failure) {
      throw Database.fault(failure);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
      cancel();
      throw stopped();
    }
  }

  public List<QueryResult.Field> describe(String query) {
    return guarded(query, () -> fields(query));
  }

  /** The types that {@code $1}, {@code $2} and so on must have; text where nothing says. */
  public List<SqlType> parameterTypes(String query) {
    return guarded(
        query,
        () -> {
          try (PreparedStatement statement = connection.prepareStatement(query)) {
            ParameterMetaData meta = statement.getParameterMetaData();
            List<SqlType> types = new ArrayList<>();
            for (int i = 1; i <= meta.getParameterCount(); i++) {
              types.add(SqlType.of(meta.getParameterTypeName(i)));
            }
            return types;
          }
        });
  }

  /** Stops the query that is running, if any. */
  public void cancel() {
    cancelled = true;
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException failure) {
      throw Database.fault(failure);
    }
  }

  private <T> T guarded(String query, Work<T> work) {
    cancelled = false;
    deadline = System.nanoTime() + database.limits.time().toNanos();

    Future<?> watch =
        database.watchdog.scheduleWithFixedDelay(
            this::interruptIfDue, LOOK_MS, LOOK_MS, TimeUnit.MILLISECONDS);
    try {
      QueryGate.check(parseTree(query), database.views.names());
      try {
        begin(query);
        return work.run();
      } finally {
        running.forget();
        watch.cancel(false);
        rollBack();
      }
    } catch (SQLException failure) {
      throw isDue() ? stopped() : QueryException.explaining(failure, database.limits);
    } finally {
      watch.cancel(false);
    }
  }

  private String parseTree(String query) throws SQLException {
    try (Statement statement = run(QueryGate.parsing(query));
        ResultSet tree = statement.getResultSet()) {
      return tree.next() ? tree.getString(1) : "";
    }
  }

  /** Starts a transaction, in which other clients' refreshes are not seen. */
  private void begin(String query) throws SQLException {
    try {
      // DuckDB takes its snapshot at the first read.
      database.views.prepare(
          query,
          () -> run("BEGIN TRANSACTION READ ONLY; FROM _snapshot").close(),
          this::run,
          this::stopIfDue);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
      cancel();
      throw stopped();
    }
  }

  private void stopIfDue() {
    if (isDue()) {
      throw stopped();
    }
  }

  private void rollBack() {
    try (Statement statement = connection.createStatement()) {
      statement.execute("ROLLBACK");
    } catch (SQLException neverBegun) {
      // The refresh failed, and its error is the one to tell.
    }
  }

  private List<QueryResult.Field> fields(String query) throws SQLException {
    // Only the first form keeps two columns of one name, and only the second takes a DESCRIBE.
    boolean plain = query.matches("(?is)\\s*(select|with|from)\\b.*");
    try (Statement statement =
            run((plain ? "DESCRIBE %s\n" : "DESCRIBE FROM (%s\n)").formatted(query));
        ResultSet columns = statement.getResultSet()) {
      List<QueryResult.Field> fields = new ArrayList<>();
      while (columns.next()) {
        fields.add(new QueryResult.Field(columns.getString(1), SqlType.of(columns.getString(2))));
      }
      return fields;
    }
  }

  /** The query's values as text, failing as soon as they pass a limit: none reaches Java's heap. */
  private String bounded(String query, List<QueryResult.Field> fields) {
    QueryLimits limits = database.limits;
    StringJoiner texts = new StringJoiner(", ");
    List<String> lengths = new ArrayList<>();
    for (int i = 1; i <= fields.size(); i++) {
      texts.add(fields.get(i - 1).type().asText("#" + i) + " AS c" + i);
      lengths.add("strlen(c" + i + ")");
    }
    return """
        SELECT * EXCLUDE (n, bytes) FROM (
          SELECT *, row_number() OVER () AS n, sum(list_sum(%s)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
          FROM (SELECT %s FROM (%s
        )))
        WHERE CASE
          WHEN n > %d THEN error('the answer has more than %s; add a LIMIT or a filter, or raise --sql-rows')
          WHEN bytes > %d THEN error('the answer has more than %d MB; select fewer rows or columns')
          ELSE true END
        """
        .formatted(
            lengths,
            texts,
            query,
            limits.rows(),
            Words.count(limits.rows(), "row"),
            limits.answerMb() * 1_000_000L,
            limits.answerMb());
  }

  private Statement run(String sql) throws SQLException {
    stopIfDue();
    return running.execute(sql);
  }

  private boolean isDue() {
    return cancelled || System.nanoTime() - deadline > 0;
  }

  private void interruptIfDue() {
    if (isDue()) {
      running.cancel();
    }
  }

  private QueryException stopped() {
    return cancelled
        ? new QueryException(Kind.STOPPED, "the query was cancelled")
        : QueryException.overdue(database.limits);
  }
}
