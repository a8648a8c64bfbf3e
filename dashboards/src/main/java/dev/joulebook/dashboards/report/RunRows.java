package dev.joulebook.dashboards.report;

import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.util.List;
import java.util.Map;

/** One run's rows in the views. */
record RunRows(Database database, String run) {
  ReportTable<Fields> table(String view, String order) {
    return new ReportTable<>(rows(view, order)).from(query(view, order));
  }

  List<Fields> rows(String view, String order) {
    return database.query(query(view, order)).named();
  }

  String query(String view, String order) {
    return "SELECT * FROM %s WHERE run = %s ORDER BY %s".formatted(view, Sql.literal(run), order);
  }

  /** Without a name if the view has no row of this run. */
  Fields row(String view) {
    return rows(view, "run").stream().findFirst().orElse(new Fields(Map.of(), null));
  }
}
