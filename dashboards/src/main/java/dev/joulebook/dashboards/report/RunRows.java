package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.exact;
import static dev.joulebook.dashboards.report.Amounts.millis;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.range;
import static dev.joulebook.dashboards.report.Amounts.ratio;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.time;
import static dev.joulebook.dashboards.report.Amounts.times;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static dev.joulebook.dashboards.report.Amounts.with;
import static java.util.Objects.requireNonNullElse;
import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
