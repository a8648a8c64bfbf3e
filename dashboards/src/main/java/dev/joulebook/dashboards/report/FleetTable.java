package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.cents;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement's rows, the dearest first. {@code boundary} is in words. */
record FleetTable(String boundary) {
  /** {@code link} says where a row's name leads. */
  ReportTable<Fields> of(
      String heading,
      List<Fields> rows,
      List<Fields> sums,
      Function<String, @Nullable Address> link) {
    return new ReportTable<>(Stream.concat(dearestFirst(rows).stream(), sums.stream()).toList())
        .text(
            heading,
            row ->
                !sums.contains(row)
                    ? (row.raw("name") == null && heading.equals("Holder")
                            ? "(no pod or job)"
                            : FleetReport.name(row))
                        + (row.raw("name") == null && row.raw("total_cost") == null
                            ? ", no price"
                            : "")
                    : sums.size() == 1
                        ? "Total"
                        : "Total, "
                            + requireNonNullElse(row.text("currency"), "without a currency"))
        .linked(
            row ->
                sums.contains(row) || row.raw("name") == null
                    ? null
                    : link.apply(FleetReport.name(row)))
        .text("For the month", row -> row.text("for_month"))
        .number("Accelerator-hours", row -> whole(row.number("accelerator_hours")))
        .number("kWh " + boundary, row -> plain(row.number("energy_kwh")))
        .number("Time metered", row -> percent(row.number("coverage")))
        .number("kg CO₂e", row -> plain(row.number("co2e_kg")))
        .number("Accelerators", row -> cents(row.number("accelerator_cost"), row.text("currency")))
        .number("Electricity", row -> cents(row.number("energy_cost"), row.text("currency")))
        .number("Total cost", row -> cents(row.number("total_cost"), row.text("currency")))
        .number("Of that, idle", row -> cents(row.number("idle_cost"), row.text("currency")))
        .marking(sums::contains);
  }

  static List<Fields> dearestFirst(List<Fields> rows) {
    return rows.stream()
        .sorted(
            Comparator.<Fields, String>comparing(
                    row -> requireNonNullElse(row.text("currency"), "~"))
                .thenComparingDouble(row -> -requireNonNullElse(row.number("total_cost"), 0.0))
                .thenComparingDouble(row -> -requireNonNullElse(row.number("energy_kwh"), 0.0)))
        .toList();
  }
}
