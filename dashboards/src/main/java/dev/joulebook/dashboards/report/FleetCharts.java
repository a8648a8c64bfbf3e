package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.cents;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.with;
import static dev.joulebook.dashboards.report.FleetReport.WELL_METERED;
import static dev.joulebook.dashboards.report.FleetReport.name;
import static dev.joulebook.dashboards.report.FleetReport.sum;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.report.Chart.Kind;
import dev.joulebook.dashboards.report.Chart.Mark;
import dev.joulebook.model.Fields;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A statement's cost and energy, by team and by day. {@code totals} has a row for each currency.
 */
record FleetCharts(List<Fields> totals, String boundary) {
  private static final int MOST_BARS = 15;

  Section teams(Section section, List<Fields> rows) {
    List<Chart> charts = new ArrayList<>();

    for (Fields total : totals) {
      String currency = total.text("currency");
      List<Fields> priced =
          rows.stream()
              .filter(
                  row ->
                      row.raw("total_cost") != null
                          && Objects.equals(row.text("currency"), currency))
              .toList();
      Function<Fields, String> label = row -> money(row.number("total_cost"), currency);
      charts.add(
          bars("Cost" + (currency == null ? "" : " in " + currency), priced)
              .series("Accelerators", 0, marks(priced, "accelerator_cost", label))
              .series("Electricity", 4, marks(priced, "energy_cost", label)));
    }
    List<Fields> metered = rows.stream().filter(row -> row.raw("energy_kwh") != null).toList();
    charts.add(
        bars("Energy " + boundary + ", in kWh", metered)
            .series(
                "Energy",
                2,
                marks(metered, "energy_kwh", row -> with(row.number("energy_kwh"), "kWh"))));
    return section.charts(charts.toArray(Chart[]::new));
  }

  void days(Section section, List<Fields> rows) {
    List<String> days = rows.stream().map(FleetReport::name).distinct().toList();
    List<String> labels =
        days.stream()
            .map(
                day ->
                    LocalDate.parse(day)
                        .format(DateTimeFormatter.ofPattern("d MMM", Locale.ENGLISH)))
            .toList();
    List<Chart> charts = new ArrayList<>();
    for (Fields total : totals) {
      String currency = total.text("currency");
      charts.add(
          new Chart(Kind.COLUMNS, "Cost a day", "")
              .axis("y", requireNonNullElse(currency, "no currency set"))
              .categories(labels)
              .series(
                  "Cost a day",
                  0,
                  rows.stream()
                      .filter(row -> Objects.equals(row.text("currency"), currency))
                      .map(
                          row ->
                              new Mark(
                                  days.indexOf(name(row)),
                                  row.number("total_cost"),
                                  name(row) + "\n" + cents(row.number("total_cost"), currency)))
                      .toList()));
    }
    // A day has a row for each currency, and one for what nobody pays for.
    List<Mark> energy = new ArrayList<>();
    for (String day : days) {
      List<Fields> own = rows.stream().filter(row -> name(row).equals(day)).toList();
      Double kwh = sum(own, "energy_kwh");
      energy.add(
          new Mark(energy.size(), kwh, day + "\n" + with(kwh, "kWh"))
              .hollow(
                  own.stream()
                      .anyMatch(
                          row ->
                              row.raw("total_cost") != null
                                  && requireNonNullElse(row.number("coverage"), 0.0)
                                      < WELL_METERED)));
    }
    String title = "Energy a day " + boundary;
    charts.add(
        new Chart(Kind.COLUMNS, title, "")
            .axis("y", "kWh")
            .categories(labels)
            .series(title, 2, energy)
            .hollowMeans("Priced hardware was metered under 95% of the time"));
    section.charts(charts.toArray(Chart[]::new));
  }

  private Chart bars(String title, List<Fields> rows) {
    return new Chart(
            Kind.BARS,
            title,
            rows.size() > MOST_BARS
                ? "The " + MOST_BARS + " that cost most; the table has all."
                : "")
        .axis("y", "")
        .categories(rows.stream().limit(MOST_BARS).map(FleetReport::name).toList());
  }

  private static List<Mark> marks(
      List<Fields> rows, String column, Function<Fields, String> label) {
    return IntStream.range(0, Math.min(MOST_BARS, rows.size()))
        .mapToObj(
            i ->
                new Mark(
                        i,
                        rows.get(i).number(column),
                        name(rows.get(i))
                            + "\n"
                            + (column.endsWith("cost")
                                ? cents(rows.get(i).number(column), rows.get(i).text("currency"))
                                    + " of "
                                : "")
                            + label.apply(rows.get(i)))
                    .labelled(label.apply(rows.get(i))))
        .toList();
  }
}
