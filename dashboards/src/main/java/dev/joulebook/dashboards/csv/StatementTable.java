package dev.joulebook.dashboards.csv;

import dev.joulebook.model.Words;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.billing.Grouping;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.billing.Statement;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fleet statement for programs: one table whose rows add up, each with the period that it is for.
 */
public record StatementTable(Statement statement) {
  /** Format 2 printed {@code for_month} after this column, and programs may count on its place. */
  private static final String BEFORE_FOR_MONTH = "simulated";

  public void writeTo(RowSink table) {
    List<String> figures = statement.rows().columns();
    int forMonth = figures.indexOf(BEFORE_FOR_MONTH) + 1;
    List<String> columns = new ArrayList<>(figures);
    columns.set(columns.indexOf("name"), Words.label(statement.by()));
    columns.add(forMonth, "for_month");
    columns.addAll(List.of("period_start", "period_end"));
    table.start(columns);
    for (List<@Nullable Object> row :
        Stream.concat(statement.rows().rows().stream(), statement.adjustments().rows().stream())
            .toList()) {
      String month = row.size() > figures.size() ? (String) row.get(figures.size()) : null;
      Period period =
          month == null
              ? statement.period()
              : Period.of(YearMonth.parse(month), statement.period().zone());
      if (statement.by() == Grouping.DAY) {
        period = period.within(LocalDate.parse(String.valueOf(row.get(0))));
      }
      List<@Nullable Object> values = new ArrayList<>(row.subList(0, figures.size()));
      values.add(forMonth, month);
      values.add(period.from().toString());
      values.add(period.to().toString());
      table.row(values);
    }
    table.end();
  }
}
