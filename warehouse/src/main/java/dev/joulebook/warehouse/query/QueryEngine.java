package dev.joulebook.warehouse.query;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.RowSink;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;

/** Where a {@link Database} has its queries run: in this process, or on a server. */
public interface QueryEngine extends AutoCloseable {
  /** Moves on to the warehouse's present files; until then, every query sees one snapshot. */
  void refresh();

  /** Makes the views that a query names. */
  void createViews(String query);

  void run(String query, List<Object> parameters, RowSink sink) throws SQLException;

  /** A subquery over a whole table. */
  String scan(Table table);

  /** A subquery that has at least the rows of these runs or hosts. */
  default String scanFor(Table table, Collection<String> keys) {
    return scan(table);
  }

  /** A subquery whose column {@code run} has every run of a table. */
  default String runsIn(Table table) {
    return scan(table);
  }

  /** A subquery that has at least the rows of these days of a dated table, both included. */
  String scan(Table table, LocalDate first, LocalDate last);

  @Override
  void close();
}
