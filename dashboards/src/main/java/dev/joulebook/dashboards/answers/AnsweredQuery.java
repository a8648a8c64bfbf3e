package dev.joulebook.dashboards.answers;

import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A query and its answer, on the way to becoming a part. */
record AnsweredQuery(String query, Rows rows, List<Row> all) {
  static AnsweredQuery of(Database database, MacroCall call) {
    return of(database, call.query());
  }

  static AnsweredQuery of(Database database, String query) {
    Rows rows = database.query(query);
    return new AnsweredQuery(query, rows, rows.named().stream().map(Row::new).toList());
  }

  /** Puts the rows into a temporary table, for later queries to build on. */
  static void keep(String table, Database database, String query) {
    database.query("CREATE OR REPLACE TEMP TABLE %s AS %s".formatted(table, query));
  }

  /** Does that, and reads them. */
  static AnsweredQuery keptAs(String table, Database database, String query) {
    keep(table, database, query);
    return of(database, "FROM " + table).knownAs(query);
  }

  /** The rows of {@code call}, from a macro that starts from such a table. */
  static AnsweredQuery byWayOf(MacroCall shortcut, Database database, MacroCall call) {
    return of(database, shortcut).knownAs(call.query());
  }

  /** With the query that a user can run for the same rows. */
  AnsweredQuery knownAs(String publicQuery) {
    return new AnsweredQuery(publicQuery, rows, all);
  }

  List<Row> where(Predicate<Row> wanted) {
    return all.stream().filter(wanted).toList();
  }

  List<Row> where(String column, String value) {
    return where(row -> row.is(column, value));
  }

  /** The column's known values, each once; those of a list count singly. */
  List<String> distinct(String column) {
    return all.stream().flatMap(row -> row.list(column).stream()).distinct().toList();
  }

  /** With a last column {@code label}, which the query itself does not give. */
  AnsweredQuery labelled(Function<Fields, String> label) {
    List<String> columns = new ArrayList<>(rows.columns());
    columns.add("label");
    List<List<@Nullable Object>> lines = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      List<@Nullable Object> line = new ArrayList<>(rows.rows().get(i));
      line.add(label.apply(all.get(i).fields()));
      lines.add(line);
    }
    Rows more = new Rows(columns, lines);
    return new AnsweredQuery(query, more, more.named().stream().map(Row::new).toList());
  }

  Answer.Part part(String name, String heading, Rows shown) {
    return new Answer.Part(name, heading, query, rows, shown);
  }
}
