package dev.joulebook.cli.terminal;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.Sql;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** All that is known of one run. */
public final class RunPage {
  private static final List<String> VIEWS =
      List.of(
          "operating_points",
          "class_points",
          "run_energy",
          "run_energy_uses",
          "run_meters",
          "run_costs",
          "run_gauges",
          "reported_figures",
          "run_flags");
  private static final Pattern LATENCY = Pattern.compile("(ttft|tpot|itl|e2e|queue|task)_\\w+_ms");
  private static final List<String> STATISTICS =
      List.of("mean", "p50", "p90", "p95", "p99", "p999");

  private final Database database;
  private final PrintWriter out;
  private final String run;

  public RunPage(Database database, PrintWriter out, String run) {
    this.database = database;
    this.out = out;
    this.run = run;
  }

  public void print(Format format) {
    List<Fields> found = rows("runs");
    if (found.isEmpty()) {
      throw new BadInputException(
          "run %s has no result yet; wait for serve, or run recompute".formatted(run));
    }
    if (format != Format.TABLE) {
      printFlat(format.to(out));
      return;
    }
    out.println(Headlines.title(found.get(0)));
    pairs(
        "Contract",
        found.get(0),
        name -> !Set.of("run", "revision", "state").contains(name) && isSet(found.get(0), name));
    for (Fields point : rows("operating_points")) {
      pairs(
          "Operating point",
          point,
          name ->
              !LATENCY.matcher(name).matches()
                  && point.raw(name) != null
                  && !Set.of("run", "curve", "load", "concurrency", "rate_per_s").contains(name));
      latencies(point);
    }
    table(
        "Gauges",
        rows("run_gauges"),
        "name",
        "mean",
        "min",
        "max",
        "sources",
        "readings",
        "coverage");
    slowest();
    table(
        "Classes",
        rows("class_points"),
        "class",
        "attempts",
        "tasks",
        "successful_tasks",
        "output_tokens_per_s",
        "ttft_p95_ms",
        "tpot_p95_ms",
        "e2e_p95_ms");
    table(
        "Energy (boundaries nest; never add them)",
        rows("run_energy"),
        "boundary",
        "method",
        "coverage",
        "energy_wh",
        "energy_wh_low",
        "energy_wh_high",
        "mean_watts",
        "idle_watts",
        "wh_per_successful_task",
        "joules_per_useful_token");
    uses();
    table(
        "Meters",
        rows("run_meters"),
        "boundary",
        "host",
        "meter",
        "in_run",
        "readings",
        "coverage",
        "counter_wh",
        "power_wh");
    for (Fields cost : rows("run_costs")) {
      pairs(
          "Cost",
          cost,
          name -> name.equals("total_cost") || (!name.equals("run") && cost.raw(name) != null));
    }
    reported(rows("reported_figures"));
    List<Fields> flags = rows("run_flags");
    out.print(flags.isEmpty() ? "" : "\nFlags\n");
    flags.stream()
        .sorted(Comparator.comparing(flag -> Text.figure(flag, "code")))
        .forEach(new Headlines(database, out)::flag);
  }

  /** One table for programs: a row per value, under its view and its boundary, meter or code. */
  private void printFlat(RowSink table) {
    table.start(List.of("view", "item", "name", "value"));
    for (String view : Stream.concat(Stream.of("runs"), VIEWS.stream()).toList()) {
      for (Fields row : rows(view)) {
        String item =
            Stream.of("class", "boundary", "outcome", "host", "meter", "name", "code")
                .map(row::text)
                .filter(Objects::nonNull)
                .collect(joining("/"));
        row.names().stream()
            .filter(name -> !name.equals("run") || view.equals("runs"))
            .forEach(
                name ->
                    table.row(
                        Arrays.asList(view, item.isEmpty() ? null : item, name, row.raw(name))));
      }
    }
    table.end();
  }

  private static boolean isSet(Fields contract, String name) {
    return contract.raw(name) != null
        && !Objects.equals(contract.raw(name), ContractKey.named(name).fallback());
  }

  private void pairs(String heading, Fields row, Predicate<String> shown) {
    out.println("\n" + heading);
    row.names().stream()
        .filter(shown)
        .forEach(name -> out.printf("  %-31s %s%n", name, Text.readable(row.raw(name))));
  }

  private void latencies(Fields point) {
    List<List<String>> rows =
        Stream.of("ttft", "tpot", "itl", "e2e", "queue", "task")
            .map(
                name ->
                    Stream.concat(
                            Stream.of(name),
                            STATISTICS.stream()
                                .map(s -> Text.figure(point, name + "_" + s + "_ms")))
                        .toList())
            .filter(row -> row.stream().skip(1).anyMatch(cell -> !cell.equals(Text.UNKNOWN)))
            .toList();
    grid("Latency (ms)", Stream.concat(Stream.of(""), STATISTICS.stream()).toList(), rows);
  }

  private void slowest() {
    List<Fields> slowest =
        database.query("FROM slowest_requests(" + Sql.literal(run) + ")").named();
    table(
        "Slowest requests, by TTFT, TPOT and E2E",
        slowest,
        "id",
        "class",
        "sent_s",
        "input_tokens",
        "output_tokens",
        "ttft_ms",
        "tpot_ms",
        "e2e_ms",
        "missed");
    table(
        "What else was in flight when each was sent, and until it ended",
        slowest.stream().filter(request -> request.raw("in_flight") != null).toList(),
        "id",
        "in_flight",
        "before_first_token",
        "sent_meanwhile",
        "longest_other_prompt");
  }

  private void uses() {
    List<Fields> uses = rows("run_energy_uses");
    List<String> boundaries =
        uses.stream().map(use -> Text.figure(use, "boundary")).distinct().toList();
    Map<String, List<String>> lines = new LinkedHashMap<>();
    for (Fields use : uses) {
      String outcome = Text.figure(use, "outcome");
      if (!outcome.equals("uncounted") || use.required("requests", use::total) > 0) {
        lines
            .computeIfAbsent(
                outcome, name -> new ArrayList<>(List.of(name, Text.figure(use, "requests"))))
            .add(Text.figure(use, "energy_wh"));
      }
    }
    grid(
        "Where the energy went (an allocation: each instant is shared among the requests in flight)",
        Stream.concat(
                Stream.of("work", "requests"), boundaries.stream().map(name -> "Wh at " + name))
            .toList(),
        List.copyOf(lines.values()));
  }

  private void reported(List<Fields> figures) {
    List<Fields> differing =
        figures.stream()
            .filter(figure -> !Text.figure(figure, "explanation").startsWith("Agrees"))
            .toList();
    table("The tool's own figures", figures, "name", "reported", "recomputed");
    differing.forEach(
        figure ->
            out.println(
                "  * "
                    + Text.wrapped(
                        figure.text("name") + ": " + figure.text("explanation"), "    ")));
  }

  private void table(String heading, List<Fields> rows, String... columns) {
    List<String> known =
        Arrays.stream(columns)
            .filter(column -> rows.stream().anyMatch(row -> row.raw(column) != null))
            .toList();
    grid(
        heading,
        known,
        rows.stream()
            .map(row -> known.stream().map(column -> Text.figure(row, column)).toList())
            .toList());
  }

  private void grid(String heading, List<String> columns, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      out.println("\n" + heading);
      RowSink table = new AlignedTable(out, false, "  ");
      table.start(columns);
      rows.forEach(table::row);
      table.end();
    }
  }

  private List<Fields> rows(String view) {
    return database.query("FROM " + view + " WHERE run = ?", run).named();
  }
}
