package dev.joulebook.warehouse;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.query.DuckDbLibrary;
import dev.joulebook.warehouse.query.LocalEngine;
import dev.joulebook.warehouse.query.QueryEngine;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.SortedSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBDriver;

/** Queries over one warehouse, for one thread. */
public final class Database implements AutoCloseable {
  private static final Pattern NO_TABLE = Pattern.compile("Table with name (\\S+) does not exist");

  private final QueryEngine engine;

  /** With an in-memory DuckDB of its own. */
  public Database(Warehouse warehouse) {
    Catalog catalog = warehouse.catalog();
    Properties settings = new Properties();
    settings.put("jdbc_stream_results", "true");
    engine = new LocalEngine(warehouse, catalog, connect(settings));
    // A cache of files would only grow in a process that sees new ones every second.
    execute("SET TimeZone = 'UTC'; SET enable_external_file_cache = false");
  }

  public Database(QueryEngine engine) {
    this.engine = engine;
  }

  /** Moves on to the warehouse's present files; until then, every query sees one snapshot. */
  public void refresh() {
    engine.refresh();
  }

  public void use(Catalog next) {

    local().use(next);
  }

  /**
   * Until the next refresh, the views may lack the requests of other runs, whose files are not
   * fetched.
   */
  public void narrowRequestsTo(String run) {
    if (engine instanceof LocalEngine local) {
      local.narrow(Table.REQUESTS, List.of(run));
    }
  }

  public Catalog catalog() {
    return local().catalog();
  }

  /** Runs a user's SQL; an error in it is bad input. */
  public void ask(String query, RowSink sink) {
    engine.createViews(query);
    try {
      engine.run(query, List.of(), sink);
    } catch (SQLException failure) {
      throw new BadInputException(advice(failure));
    }
  }

  /** Runs the product's own SQL. */
  public Rows query(String query, Object... parameters) {
    engine.createViews(query);
    return rows(query, List.of(parameters));
  }

  /** For SQL that names files rather than views. */
  public Rows rows(String query, List<Object> parameters) {
    RowCollector rows = new RowCollector();
    each(query, parameters, rows);
    return rows.rows();
  }

  /** The same, a row at a time. */
  public void each(String query, List<Object> parameters, RowSink sink) {
    try {
      engine.run(query, parameters, sink);
    } catch (SQLException failure) {
      throw fault(failure);
    }
  }

  /** A subquery over some files of a table, with a {@code filename} column. */
  public String scan(Table table, Collection<TableFile> files) {
    return local().scan(table, files);
  }

  /** A subquery over the whole table. */
  public String scan(Table table) {
    return engine.scan(table);
  }

  /** A subquery that has at least the rows of these days of a dated table, both included. */
  public String scan(Table table, LocalDate first, LocalDate last) {
    return engine.scan(table, first, last);
  }

  /** A subquery that has at least the rows of these runs or hosts. */
  public String scanFor(Table table, Collection<String> keys) {
    return engine.scanFor(table, keys);
  }

  /** A subquery whose column {@code run} has every run of a table. */
  public String runsIn(Table table) {
    return engine.runsIn(table);
  }

  /** The hours, in Unix nanoseconds, in which some host's result may be out of date. */
  public SortedSet<Long> staleHours() {
    return engine.staleHours();
  }

  public Warehouse warehouse() {
    return local().warehouse();
  }

  public String path(TableFile file) {
    return local().path(file);
  }

  public void execute(String sql) {
    local().execute(sql);
  }

  @Override
  public void close() {
    engine.close();
  }

  private LocalEngine local() {
    if (engine instanceof LocalEngine local) {
      return local;
    }
    throw new UnsupportedOperationException("a server's files cannot be reached from here");
  }

  /** A new in-memory DuckDB, which fetches no extension. */
  public static Connection connect(Properties settings) {
    DuckDbLibrary.require();
    settings.put("autoinstall_known_extensions", "false");
    settings.put("autoload_known_extensions", "false");
    // The default is a folder in the working directory.
    settings.put(
        "temp_directory",
        Path.of(System.getProperty("java.io.tmpdir"), "joulebook-" + UUID.randomUUID()).toString());
    try {
      return requireNonNull(new DuckDBDriver().connect("jdbc:duckdb:", settings));
    } catch (SQLException failure) {
      throw fault(failure);
    }
  }

  /** What to tell the user whose query failed. */
  public static String advice(SQLException failure) {
    String message = message(failure);
    Matcher table = NO_TABLE.matcher(message);
    return !table.find()
        ? message
        : "there is no view %s; did you mean %s? The views are %s"
            .formatted(
                table.group(1),
                Words.nearest(table.group(1), Views.publicNames()),
                String.join(", ", Views.publicNames()));
  }

  public static IllegalStateException fault(SQLException failure) {
    return new IllegalStateException("cannot read the warehouse: " + message(failure));
  }

  public static String message(SQLException failure) {
    return String.valueOf(failure.getMessage())
        .replaceFirst("(?s)^.*closed pending query result\\s*(Error: )?", "")
        .replaceFirst("(?s)\\s*LINE \\d+:.*", "")
        .replaceAll("\\s*\n\\s*", " ");
  }
}
