package dev.joulebook.warehouse.query;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.RowSink;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;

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
  String scanFor(Table table, Collection<String> keys);

  /** A subquery whose column {@code run} has every run of a table. */
  String runsIn(Table table);

  /** A subquery that has at least the rows of these days of a dated table, both included. */
  String scan(Table table, LocalDate first, LocalDate last);

  /** The hours, in Unix nanoseconds, in which some host's result may be out of date. */
  SortedSet<Long> staleHours();

  @Override
  void close();
}
