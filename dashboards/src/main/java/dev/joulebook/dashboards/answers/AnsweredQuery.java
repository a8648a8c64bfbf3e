package dev.joulebook.dashboards.answers;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.List;
import java.util.function.Predicate;

/** A query and its answer, on the way to becoming a part. */
record AnsweredQuery(String query, Rows rows, List<Row> all) {
  static AnsweredQuery of(Database database, MacroCall call) {
    return of(database, call.query());
  }

  static AnsweredQuery of(Database database, String query) {
    Rows rows = database.query(query);
    return new AnsweredQuery(query, rows, rows.named().stream().map(Row::new).toList());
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

  Answer.Part part(String name, String heading, Rows shown) {
    return new Answer.Part(name, heading, query, rows, shown);
  }
}
