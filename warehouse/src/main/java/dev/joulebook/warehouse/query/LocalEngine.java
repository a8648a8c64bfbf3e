package dev.joulebook.warehouse.query;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.duckdb.DuckDBResultSetMetaData;
import org.duckdb.StatementReturnType;

/** A DuckDB connection in this process, over one snapshot of a warehouse's files. */
public final class LocalEngine implements QueryEngine {
  private final Warehouse warehouse;
  private final Connection connection;
  private final RunningStatement running;

  /** The statement that each view was last made with. */
  private final Map<String, String> created = new HashMap<>();

  private Catalog catalog;
  private volatile boolean cancelled;

  /** Takes the connection over, and makes its views in that connection alone. */
  public LocalEngine(Warehouse warehouse, Catalog catalog, Connection connection) {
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
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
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
    Views.neededBy(query, catalog, warehouse::fetch)
        .forEach(
            (name, statement) -> {
              if (!statement.equals(created.get(name))) {
                execute(statement);
                created.put(name, statement);
              }
            });
  }

  @Override
  public void run(String query, List<Object> parameters, RowSink sink) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      running.watch(statement);
      for (int i = 0; i < parameters.size(); i++) {
        statement.setObject(i + 1, parameters.get(i));
      }
      if (statement.getMetaData().unwrap(DuckDBResultSetMetaData.class).getReturnType()
          == StatementReturnType.QUERY_RESULT) {
        stream(statement, query, parameters, sink);
      } else {
        statement.execute();
        sink.start(List.of());
      }
      sink.end();
    }
  }

  /**
   * The driver takes an error after the first rows for their end, and a part would pass for the
   * whole. Only the transaction, which the error spoils, still tells of it.
   */
  private void stream(
      PreparedStatement statement, String query, List<Object> parameters, RowSink sink)
      throws SQLException {
    boolean own = succeeds("BEGIN");
    try {
      try (ResultSet results = statement.executeQuery()) {
        SqlValues.copy(results, sink);
      }
      if (!succeeds("SELECT 1")) {
        own = !succeeds("ROLLBACK");
        // Runs it again without streaming, for the message. A script would repeat its other
        // statements.
        if (!cancelled && parameters.isEmpty() && !query.matches("(?s).*;\\s*\\S.*")) {
          running.execute("EXPLAIN ANALYZE " + query).close();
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
