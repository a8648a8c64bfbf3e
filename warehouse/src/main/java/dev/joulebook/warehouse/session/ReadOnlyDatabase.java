package dev.joulebook.warehouse.session;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.LocalEngine;
import dev.joulebook.warehouse.query.RunningStatement;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.Catalog;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * One DuckDB for many clients, who can neither change anything nor read outside the warehouse's
 * tables. Each query sees the results of the moment at which it starts.
 */
public final class ReadOnlyDatabase implements AutoCloseable {
  private static final String SEARCH_PATH = "SET search_path = 'joulebook.public,joulebook.main'";

  final QueryLimits limits;
  final SharedViews views;

  final ScheduledExecutorService watchdog =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread thread = new Thread(work, "sql watchdog");
            thread.setDaemon(true);
            return thread;
          });

  private final Warehouse warehouse;
  private final DuckDBConnection root;
  private @Nullable ViewKeeper keeper;

  public ReadOnlyDatabase(Warehouse warehouse, QueryLimits limits) {
    this.warehouse = warehouse;
    this.limits = limits;
    Properties settings = new Properties();
    // Otherwise one query that meets a bug in DuckDB would end them all, until serve restarts.
    settings.put("disable_database_invalidation", "true");
    root = (DuckDBConnection) Database.connect(settings);
    String tables = warehouse.tables() + "/";
    try (Statement statement = root.createStatement()) {
      statement.execute(
          """
          ATTACH ':memory:' AS joulebook; USE joulebook; DETACH memory; CREATE SCHEMA public; %s;
          CREATE TABLE main._snapshot (unused BOOLEAN);
          SET GLOBAL TimeZone = 'UTC'; SET enable_external_file_cache = false;
          SET memory_limit = '%dMB'; SET max_temp_directory_size = '%dMB';
          SET allowed_directories = %s; SET enable_external_access = false;
          """
              .formatted(
                  SEARCH_PATH,
                  limits.memoryMb(),
                  4L * limits.memoryMb(),
                  Sql.list(List.of(tables, Sql.unglobbed(tables)))));
      views = new SharedViews(warehouse, new RunningStatement(root)::execute);
      statement.execute("SET lock_configuration = true");
      keeper = new ViewKeeper(views, connection());
      keeper.start();
    } catch (SQLException failure) {
      close();
      throw Database.fault(failure);
    }
  }

  /** A client's own connection. */
  public QuerySession session() {
    try {
      return new QuerySession(this, connection());
    } catch (SQLException failure) {
      throw Database.fault(failure);
    }
  }

  /** A client's own connection, over the files of this moment. */
  public SnapshotSession snapshot() {
    return new SnapshotSession(this, engine());
  }

  /** Connections for the product's own queries of one page. */
  public PageSession page() {
    return new PageSession(this, engine());
  }

  public QueryLimits limits() {
    return limits;
  }

  /** Making every macro again would take longer than most queries do, so it shares them. */
  private LocalEngine engine() {
    Catalog catalog = warehouse.catalog();
    try {
      return new LocalEngine(
          warehouse,
          catalog,
          connection(),
          name -> Views.followsCatalog(name) || SharedViews.KEPT.contains(name));
    } catch (SQLException failure) {
      throw Database.fault(failure);
    }
  }

  @Override
  public void close() {
    watchdog.shutdownNow();
    try (root) {
      if (keeper != null) {
        keeper.close();
      }
    } catch (SQLException failure) {
      throw Database.fault(failure);
    }
  }

  private Connection connection() throws SQLException {
    Connection connection = root.duplicate();
    try (Statement statement = connection.createStatement()) {
      statement.execute(SEARCH_PATH);
    }
    return connection;
  }
}
