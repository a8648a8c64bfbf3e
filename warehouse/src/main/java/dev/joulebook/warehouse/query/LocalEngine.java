package dev.joulebook.warehouse.query;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.FileStats;
import dev.joulebook.warehouse.storage.TableFile;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.duckdb.DuckDBResultSetMetaData;
import org.duckdb.StatementReturnType;
import org.jspecify.annotations.Nullable;

/** A DuckDB connection in this process, over one snapshot of a warehouse's files. */
public final class LocalEngine implements QueryEngine {
  private static final Pattern FIT_FOR_TRANSACTION =
      Pattern.compile(
          "(?i)\\s*(select|from|with|create or replace temp table|insert into temp)\\b");

  /** Gives null for a statement that has no rows. */
  @FunctionalInterface
  private interface Execution {
    @Nullable ResultSet start() throws SQLException;
  }

  private final Warehouse warehouse;
  private final Connection connection;
  private final RunningStatement running;

  /** The statement that each view was last made with. */
  private final Map<String, String> created = new HashMap<>();

  private final Predicate<String> ownViews;
  private final Set<String> replaced = new HashSet<>();

  /** The runs, hosts or services to which a table is narrowed, and the files that may hold them. */
  private record Narrowing(List<String> keys, List<TableFile> files) {}

  private final Map<Table, Narrowing> narrowed = new EnumMap<>(Table.class);

  private Catalog catalog;
  private volatile boolean cancelled;

  /** Takes the connection over, and makes its views in that connection alone. */
  public LocalEngine(Warehouse warehouse, Catalog catalog, Connection connection) {
    this(warehouse, catalog, connection, name -> true);
  }

  /**
   * Makes only {@code ownViews}. The connection's database must have all others, which then read
   * these: a temporary view hides one of the same name.
   */
  public LocalEngine(
      Warehouse warehouse, Catalog catalog, Connection connection, Predicate<String> ownViews) {
    this.ownViews = ownViews;
    this.warehouse = warehouse;
    this.catalog = catalog;
    this.connection = connection;
    running = new RunningStatement(connection);
  }

  @Override
  public void refresh() {
    use(warehouse.catalog());
  }

  public void use(Catalog next) {
    catalog = next;
    narrowed.clear();
  }

  /**
   * Until the next catalog, the views have only these runs', hosts' or services' rows of a table,
   * and other files are not fetched.
   */
  public void narrow(Table table, Collection<String> keys) {
    narrowed.put(table, new Narrowing(List.copyOf(keys), catalog.files(table, keys)));
  }

  /** The same for a dated table, which may also lack the rows before an instant. */
  public void narrow(Table table, Collection<String> keys, long since) {
    narrowed.put(
        table,
        new Narrowing(
            List.copyOf(keys), catalog.holding(catalog.files(table, since, Times.END), keys)));
  }

  public Catalog catalog() {
    return catalog;
  }

  @Override
  public String scan(Table table) {
    return scan(table, catalog.files(table));
  }

  @Override
  public String scanFor(Table table, Collection<String> keys) {
    return scan(table, catalog.files(table, keys));
  }

  /** Opens no file that holds only one run. */
  @Override
  public String runsIn(Table table) {
    Set<String> runs = new HashSet<>();
    List<TableFile> mixed = new ArrayList<>();
    catalog
        .files(table)
        .forEach(
            file ->
                catalog.stats(file).onlyKey().ifPresentOrElse(runs::add, () -> mixed.add(file)));
    return "(SELECT unnest(%s::VARCHAR[]) AS run UNION ALL SELECT run FROM %s)"
        .formatted(Sql.list(runs), scan(table, mixed));
  }

  @Override
  public SortedSet<Long> staleHours() {
    return new TreeSet<>(catalog.staleHours().keySet());
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  @Override
  public String scan(Table table, LocalDate first, LocalDate last) {
    return scan(table, catalog.files(table, first, last));
  }

  public String scan(Table table, Collection<TableFile> files) {
    return "(" + Sql.scan(table, warehouse.fetch(Catalog.in(table, files)), true) + ")";
  }

  public String path(TableFile file) {
    return warehouse.path(file).toString();
  }

  /** For any thread. Call it again and again until the query ends. */
  public void cancel() {
    cancelled = true;
    running.cancel();
  }

  public void execute(String sql) {
    try {
      running.execute(sql).close();
    } catch (SQLException failure) {
      throw Database.fault(failure);
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException failure) {
      throw Database.fault(failure);
    }
  }

  @Override
  public void createViews(String query) {
    // DuckDB binds a view again at each use, so those that rest on a changed one need no change.
    Views.neededOver(query, catalog, this::storedRows)
        .forEach(
            (name, statement) -> {
              if (ownViews.test(name)
                  && !replaced.contains(name)
                  && !statement.equals(created.get(name))) {
                execute(statement);
                created.put(name, statement);
              }
            });
  }

  /** From now on a view gives the rows of this query, also to the views that rest on it. */
  public void replaceView(String view, String query) {
    execute("CREATE OR REPLACE TEMP VIEW %s AS %s".formatted(view, query));
    replaced.add(view);
  }

  /** The views that have been made so far. */
  public Set<String> views() {
    return Set.copyOf(created.keySet());
  }

  private String storedRows(Table table) {
    Narrowing part = narrowed.get(table);
    return part == null
        ? Sql.scan(table, warehouse.fetch(catalog.files(table)), false)
        : "FROM (%s) WHERE %s"
            .formatted(
                Sql.scan(table, warehouse.fetch(part.files()), false),
                Sql.among(FileStats.keyColumn(table), part.keys()));
  }

  @Override
  public void run(String query, List<Object> parameters, RowSink sink) throws SQLException {
    // DuckDB plans a prepared statement again when it runs, and planning is most of a macro's time.
    if (parameters.isEmpty()
        && !isScript(query)
        && FIT_FOR_TRANSACTION.matcher(query).lookingAt()) {
      try (Statement statement = connection.createStatement()) {
        running.watch(statement);
        stream(() -> statement.execute(query) ? statement.getResultSet() : null, query, sink);
      }
    } else {
      runPrepared(query, parameters, sink);
    }
    sink.end();
  }

  private void runPrepared(String query, List<Object> parameters, RowSink sink)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      running.watch(statement);
      for (int i = 0; i < parameters.size(); i++) {
        statement.setObject(i + 1, parameters.get(i));
      }
      if (statement.getMetaData().unwrap(DuckDBResultSetMetaData.class).getReturnType()
          == StatementReturnType.QUERY_RESULT) {
        // A script would repeat its other statements.
        stream(
            statement::executeQuery, parameters.isEmpty() && !isScript(query) ? query : null, sink);
      } else {
        statement.execute();
        sink.start(List.of());
      }
    }
  }

  private static boolean isScript(String query) {
    return query.matches("(?s).*;\\s*\\S.*");
  }

  /**
   * The driver takes an error after the first rows for their end, and a part would pass for the
   * whole. Only the transaction, which the error spoils, still tells of it.
   */
  private void stream(Execution execution, @Nullable String repeatable, RowSink sink)
      throws SQLException {
    boolean own = succeeds("BEGIN");
    try {
      try (ResultSet results = execution.start()) {
        if (results == null) {
          sink.start(List.of());
        } else {
          SqlValues.copy(results, sink);
        }
      }
      if (!succeeds("SELECT 1")) {
        own = !succeeds("ROLLBACK");
        // Runs it again without streaming, for the message.
        if (!cancelled && repeatable != null) {
          running.execute("EXPLAIN ANALYZE " + repeatable).close();
        }
        throw new SQLException("the query failed part-way, so its rows are incomplete");
      }
    } finally {
      if (own) {
        // It rolls back what is spoilt.
        execute("COMMIT");
      }
    }
  }

  private boolean succeeds(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      return true;
    } catch (SQLException refused) {
      return false;
    }
  }
}
