package dev.joulebook.cli.terminal;

import dev.joulebook.warehouse.billing.Grouping;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.billing.Statement;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fleet statement for people, with totals and notes. */
public final class StatementPage {
  /** The figures of the period before, as {@link Statement#figures} gives them. */
  public record Earlier(Period period, List<Fields> rows) {}

  private record Line(String name, Fields figures, boolean isTotal) {}

  private final Statement statement;
  private final @Nullable Earlier earlier;
  private final Format format;
  private final PrintWriter out;
  private final List<Line> rows;
  private final List<Line> totals;

  public StatementPage(
      Statement statement, @Nullable Earlier earlier, Format format, PrintWriter out) {
    this.statement = statement;
    this.earlier = earlier == null || earlier.rows.isEmpty() ? null : earlier;
    this.format = format;
    this.out = out;
    rows = lines(statement.rows().named());
    List<Fields> sums = statement.totals().named();
    totals =
        sums.stream()
            .map(
                sum ->
                    new Line(
                        sums.size() == 1
                            ? "total"
                            : "total, " + requireNonNullElse(sum.text("currency"), "no currency"),
                        sum,
                        true))
            .toList();
  }

  public void print() {
    out.printf(
        "Fleet statement for %s, %s; energy at the %s boundary%n%n",
        statement.period(),
        statement.closedAt() == null
            ? "open"
            : "closed on " + statement.closedAt().substring(0, 10),
        statement.boundary());
    if (statement.by() == Grouping.TENANT) {
      if (rows.isEmpty()) {
        out.println("No service has calls or hardware in this period; docs/services.md says how to add them.");
      } else {
        costs(Stream.concat(rows.stream(), totals.stream()).toList(), false);
      }
    } else if (rows.isEmpty()) {
      out.println(
          "There is no reading, hold, assignment or usage in this period; docs/fleet.md says how to add them.");
    } else {
      costs(Stream.concat(rows.stream(), totals.stream()).toList(), false);
      prices();
      waste();
      energyAndCarbon();
      tokens();
    }
    if (!statement.adjustments().rows().isEmpty()) {
      out.println("\nAdjustments to closed months, on top of the above\n");
      costs(lines(statement.adjustments().named()), true);
    }
    out.print(statement.notes().isEmpty() ? "" : "\n");
    statement.notes().forEach(note -> out.println("* " + Text.wrapped(note, "  ")));
  }

  private void costs(List<Line> lines, boolean changes) {
    Map<String, Function<Line, String>> columns = new LinkedHashMap<>();
    String sign = changes ? "+" : "";
    if (changes) {
      columns.put("month", text("for_month"));
    }
    boolean tenants = statement.by() == Grouping.TENANT;
    if (tenants) {
      columns.put("service", line -> line.isTotal ? "" : Text.figure(line.figures, "service"));
    }
    columns.put(Words.label(statement.by()), Line::name);
    if (tenants) {
      columns.put("calls", amount("calls", sign, 0));
      columns.put("useful tokens", amount("useful_tokens", sign, 0));
    }
    columns.put("GPU-hours", amount("accelerator_hours", sign, 1));
    columns.put("kWh", amount("energy_kwh", sign, 3));
    if (changes) {
      columns.put("at", text("energy_boundary"));
    } else if (!tenants) {
      columns.put("coverage", StatementPage::coverage);
    }
    columns.put("GPU cost", amount("accelerator_cost", sign, 2));
    columns.put("electricity", amount("energy_cost", sign, 2));
    columns.put("total cost", amount("total_cost", sign, 2));
    columns.put("currency", text("currency"));
    columns.put("kg CO2e", amount("co2e_kg", sign, 1));
    if (changes) {
      columns.put("output tokens", amount("output_tokens", sign, 0));
    } else if (earlier != null) {
      Earlier before = earlier;
      columns.put("cost change", line -> change(line, before));
    }
    grid(columns, lines);
    if (!changes && earlier != null) {
      out.println("\nCost changes are against " + earlier.period + ".");
    }
  }

  private static String change(Line line, Earlier before) {
    Double now = line.figures.number("total_cost");
    return before.rows.stream()
        .filter(row -> Objects.equals(row.truth("is_total"), line.isTotal))
        .filter(
            row ->
                Stream.of("name", "currency")
                    .allMatch(key -> Objects.equals(row.raw(key), line.figures.raw(key))))
        .flatMap(row -> Stream.ofNullable(row.number("total_cost")))
        .filter(then -> then > 0 && now != null)
        .map(then -> String.format(Locale.ROOT, "%+,.1f%%", 100 * (requireNonNull(now) / then - 1)))
        .findAny()
        .orElse(Text.UNKNOWN);
  }

  /** Each cost as a quantity and its mean price. */
  private void prices() {
    Map<String, Function<Line, String>> columns = new LinkedHashMap<>();
    columns.put(Words.label(statement.by()), Line::name);
    columns.put("priced GPU-hours", amount("priced_accelerator_hours", "", 1));
    columns.put("per GPU-hour", amount("accelerator_hour_price", "", 4));
    columns.put("priced kWh, with PUE", amount("priced_kwh", "", 3));
    columns.put("PUE", amount("pue", "", 2));
    columns.put("per kWh", amount("kwh_price", "", 4));
    columns.put("idle GPU-hours", amount("idle_accelerator_hours", "", 1));
    columns.put("currency", text("currency"));
    section(
        columns, having(rows, "priced_accelerator_hours", "priced_kwh", "idle_accelerator_hours"));
  }

  private void waste() {
    List<List<String>> table = new ArrayList<>();
    for (Line total : totals) {
      for (String kind : List.of("unheld", "idle")) {
        if (total.figures.raw(kind + "_accelerator_hours") != null) {
          table.add(
              List.of(
                  kind.equals("idle") ? "held, and under 5% used" : "held by nobody",
                  amount(kind + "_accelerator_hours", "", 1).apply(total),
                  amount(kind + "_cost", "", 2).apply(total),
                  text("currency").apply(total),
                  share(total.figures.number(kind + "_cost"), total.figures.number("total_cost"))));
        }
      }
    }
    section(List.of("waste", "GPU-hours", "cost", "currency", "of total cost"), table);
  }

  private void energyAndCarbon() {
    Double billed = total("billed_kwh");
    Map<String, @Nullable Double> parts = new LinkedHashMap<>();
    parts.put("accelerators", total("accelerator_kwh"));
    parts.put("rest of the hosts", total("rest_of_host_kwh"));
    parts.put("facility (PUE)", total("facility_kwh"));
    double divided = parts.values().stream().filter(Objects::nonNull).mapToDouble(kwh -> kwh).sum();
    if (billed != null && divided > 0) {
      parts.put(
          "hosts whose GPUs have no meter", billed - divided > 1e-6 ? billed - divided : null);
      List<List<String>> table = new ArrayList<>();
      parts.forEach(
          (part, kwh) -> {
            if (kwh != null) {
              table.add(List.of(part, figure(kwh, "", 3), share(kwh, billed)));
            }
          });
      section(List.of("billed energy", "kWh", "share"), table);
    }
    if (total("market_co2e_kg") != null || total("embodied_co2e_kg") != null) {
      section(
          List.of("carbon", "kg CO2e"),
          List.of(
              List.of("electricity, location-based", figure(total("co2e_kg"), "", 1)),
              List.of("electricity, market-based", figure(total("market_co2e_kg"), "", 1)),
              List.of("embodied in hardware", figure(total("embodied_co2e_kg"), "", 1))));
    }
  }

  private void tokens() {
    Map<String, Function<Line, String>> columns = new LinkedHashMap<>();
    columns.put(Words.label(statement.by()), Line::name);
    for (String kind : List.of("output", "useful")) {
      columns.put(kind + " tokens", text(kind + "_tokens"));
      columns.put("Wh/M " + kind, text("wh_per_million_" + kind + "_tokens"));
      columns.put("cost/M " + kind, text("cost_per_million_" + kind + "_tokens"));
    }
    columns.put("currency", text("currency"));
    columns.put("g CO2e/M output", text("co2e_g_per_million_output_tokens"));
    section(columns, having(rows, "output_tokens", "useful_tokens"));
  }

  private void section(Map<String, Function<Line, String>> columns, List<Line> lines) {
    if (!lines.isEmpty()) {
      out.println();
      grid(columns, lines);
    }
  }

  private void section(List<String> headings, List<List<String>> cells) {
    if (!cells.isEmpty()) {
      out.println();
      grid(headings, cells);
    }
  }

  private void grid(Map<String, Function<Line, String>> columns, List<Line> lines) {
    grid(
        List.copyOf(columns.keySet()),
        lines.stream()
            .map(line -> columns.values().stream().map(cell -> cell.apply(line)).toList())
            .toList());
  }

  private void grid(List<String> headings, List<List<String>> cells) {
    RowSink table = format.to(out);
    table.start(headings);
    cells.forEach(table::row);
    table.end();
  }

  /** Over all currencies. */
  private @Nullable Double total(String column) {
    return totals.stream()
        .flatMap(total -> Stream.ofNullable(total.figures.number(column)))
        .reduce(Double::sum)
        .orElse(null);
  }

  private static List<Line> lines(List<Fields> rows) {
    return rows.stream()
        .map(
            row ->
                new Line(
                    row.raw("name") == null ? "(not named)" : Text.figure(row, "name"), row, false))
        .toList();
  }

  private static List<Line> having(List<Line> lines, String... columns) {
    return lines.stream()
        .filter(line -> Arrays.stream(columns).anyMatch(column -> line.figures.raw(column) != null))
        .toList();
  }

  /** Rounded down, so that 100% means all. */
  private static String coverage(Line line) {
    Double share = line.figures.number("coverage");
    return share == null
        ? Text.UNKNOWN
        : String.format(Locale.ROOT, "%.1f%%", Math.floor(share * 1000 + 1e-6) / 10);
  }

  private static String share(@Nullable Double part, @Nullable Double whole) {
    return part == null || whole == null || whole <= 0
        ? Text.UNKNOWN
        : String.format(Locale.ROOT, "%.1f%%", 100 * part / whole);
  }

  private static Function<Line, String> text(String column) {
    return line -> Text.figure(line.figures, column);
  }

  private static Function<Line, String> amount(String column, String sign, int decimals) {
    return line -> figure(line.figures.number(column), sign, decimals);
  }

  private static String figure(@Nullable Double value, String sign, int decimals) {
    return value == null
        ? Text.UNKNOWN
        : String.format(Locale.ROOT, "%" + sign + ",." + decimals + "f", value);
  }
}
