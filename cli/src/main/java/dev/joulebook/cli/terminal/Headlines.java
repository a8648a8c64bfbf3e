package dev.joulebook.cli.terminal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.answers.RunList;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.dashboards.labels.RunLabels;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.Rows;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Each run's few figures that matter most, and its flags. */
public final class Headlines {
  /** Up to this many runs get a paragraph each; more get a table. */
  private static final int MOST_PARAGRAPHS = 3;

  private static final String AMONG = "run IN (SELECT unnest(from_json(?, '[\"VARCHAR\"]')))";

  private final Database database;
  private final PrintWriter out;

  public Headlines(Database database, PrintWriter out) {
    this.database = database;
    this.out = out;
  }

  public void print(RunList list, Format format) {
    Rows rows = list.rows(database);
    if (!format.isForPeople()) {
      rows.copyTo(format.to(out));
      return;
    }
    List<Fields> runs = rows.named();
    if (runs.isEmpty() && !list.where().equals(RunSelection.ALL)) {
      out.println(Words.safe("No run fits " + list.where() + "."));
      return;
    }
    RunLabels labels = new RunLabels(runs);
    table(runs, format, labels);
    List<String> remarks = new ArrayList<>();
    if (!labels.shared().isEmpty()) {
      remarks.add("In common: " + labels.shared() + ".");
    }
    if (list.limit() != null) {
      remarks.add(
          "%s %,d of %s."
              .formatted(
                  list.sort().isEmpty() ? "The newest" : "The first",
                  runs.size(),
                  Words.count(list.count(database), "run")));
    }
    if (!remarks.isEmpty()) {
      String text = String.join(" ", remarks);
      out.println(
          "\n" + (format == Format.MARKDOWN ? AnswerPage.escaped(text) : Text.wrapped(text, "  ")));
    }
  }

  /** These runs in this order, with what their flags mean. */
  public void print(List<String> runs, Format format) {
    String names = Json.write(runs);
    Rows rows =
        database.query(
            "FROM _headlines WHERE "
                + AMONG
                + " ORDER BY list_position(from_json(?, '[\"VARCHAR\"]'), run)",
            names,
            names);
    if (!format.isForPeople()) {
      rows.copyTo(format.to(out));
      return;
    }
    if (rows.rows().isEmpty()) {
      return;
    }
    List<Fields> flags =
        database.query("FROM run_flags WHERE " + AMONG + " ORDER BY code, run", names).named();
    if (rows.rows().size() > MOST_PARAGRAPHS || format == Format.MARKDOWN) {
      table(rows.named(), format, null);
      legend(flags);
      return;
    }
    String gap = "";
    for (Fields row : rows.named()) {
      out.print(gap);
      paragraph(row);
      flags.stream()
          .filter(flag -> Objects.equals(flag.text("run"), row.text("run")))
          .forEach(this::flag);
      gap = "\n";
    }
  }

  static String title(Fields run) {
    return Text.figure(run, "run")
        + " ("
        + (Objects.equals(run.truth("simulated"), true) ? "simulated, " : "")
        + run.text("state")
        + (run.raw("revision") == null ? "" : ", revision " + run.text("revision"))
        + ")";
  }

  void flag(Fields flag) {
    out.println("  ! " + Text.wrapped(flag.text("code") + ": " + flag.text("message"), "    "));
  }

  private void paragraph(Fields row) {
    out.println(title(row));
    if (row.raw("attempts") == null && row.raw("output_tokens_per_s") == null) {
      return;
    }
    line("throughput", row, "output_tokens_per_s", " output tokens/s");
    Tail ttft = Tail.ofRuns(List.of(row), "ttft");
    line(ttft.label(), row, ttft.figure(), " ms");
    String tasks =
        Objects.equals(row.raw("tasks"), row.raw("attempts"))
            ? ""
            : Text.figure(row, "tasks") + " tasks in ";
    line(
        "successes",
        row,
        "successful_tasks",
        " of " + tasks + Text.figure(row, "attempts") + " attempts");
    line(
        "energy",
        row,
        "wh_per_successful_task",
        " Wh per successful task at %s (%s)".formatted(row.text("boundary"), bounds(row)));
    line(
        "cost",
        row,
        "cost_per_million_useful_tokens",
        " %s per million useful tokens"
            .formatted(requireNonNullElse(row.text("currency"), "(no currency set)")));
  }

  private void line(String label, Fields row, String column, String rest) {
    String missing = label.equals("cost") ? "unknown (needs a price and useful tokens)" : "unknown";
    out.printf(
        "  %-11s %s%n", label, row.raw(column) == null ? missing : Text.figure(row, column) + rest);
  }

  /** {@code labels} are those of a list, which also says what each run was. */
  private void table(List<Fields> rows, Format format, @Nullable RunLabels labels) {
    Map<String, Function<Fields, String>> columns = new LinkedHashMap<>();
    columns.put("run", row -> Text.figure(row, "run"));
    Function<Fields, String> input = distinctPart(rows);
    // Names that come from content say nothing, so those runs are told apart by their files.
    if (rows.stream()
        .anyMatch(
            row ->
                !input.apply(row).isEmpty()
                    && Text.figure(row, "run").matches("\\w+-\\p{XDigit}{10}"))) {
      columns.put("input", input);
    }
    if (labels != null) {
      columns.put("state", row -> Text.figure(row, "state"));
      columns.put(
          "ran at (UTC)",
          row -> Text.figure(row, "ran_at").replaceFirst("T(\\d\\d:\\d\\d).*", " $1"));
      columns.put("model", row -> Text.figure(row, "model"));
      columns.put("load", row -> labels.load(row).isEmpty() ? Text.UNKNOWN : labels.load(row));
      if (rows.stream().anyMatch(row -> !labels.configuration(row).isEmpty())) {
        columns.put("configuration", labels::configuration);
      }
    }
    columns.put("tokens/s", row -> Text.figure(row, "output_tokens_per_s"));
    for (Tail tail : List.of(Tail.ofRuns(rows, "ttft"), Tail.ofRuns(rows, "tpot"))) {
      columns.put(tail.label() + " ms", row -> tail.cell(row, Numbers::rounded, Text.UNKNOWN));
    }
    columns.put("successes", row -> Text.figure(row, "successful_tasks"));
    columns.put("attempts", row -> Text.figure(row, "attempts"));
    columns.put("Wh/success", row -> Text.figure(row, "wh_per_successful_task"));
    columns.put("bounds", row -> row.raw("boundary") == null ? Text.UNKNOWN : bounds(row));
    columns.put("at", row -> Text.figure(row, "boundary"));
    columns.put("cost/M useful", Headlines::price);
    columns.put("flags", row -> Text.figure(row, "flags"));
    RowSink table = format.to(out);
    table.start(List.copyOf(columns.keySet()));
    rows.forEach(row -> table.row(columns.values().stream().map(cell -> cell.apply(row)).toList()));
    table.end();
  }

  /**
   * Of the path that each run was imported from, the folders and name that differ between the rows.
   */
  private static Function<Fields, String> distinctPart(List<Fields> rows) {
    Function<Fields, List<String>> parts =
        row -> List.of(requireNonNullElse(row.text("imported_from"), "").split("/"));
    List<List<String>> paths = rows.stream().map(parts).filter(path -> path.size() > 1).toList();
    Set<String> common = new HashSet<>(paths.isEmpty() ? List.of() : paths.get(0));
    paths.forEach(common::retainAll);
    return row ->
        parts.apply(row).stream().filter(part -> !common.contains(part)).collect(joining("/"));
  }

  /** Each code once, in the words of the first run that has it. */
  private void legend(List<Fields> flags) {
    Map<String, List<Fields>> byCode =
        flags.stream()
            .collect(
                Collectors.groupingBy(
                    flag -> flag.required("code", flag::text), TreeMap::new, Collectors.toList()));
    out.print(byCode.isEmpty() ? "" : "\n");
    byCode.forEach(
        (code, same) -> {
          boolean alike = same.stream().map(flag -> flag.text("message")).distinct().count() == 1;
          String whose = alike ? "" : " (as in " + same.get(0).text("run") + ")";
          out.println(Text.wrapped(code + whose + ": " + same.get(0).text("message"), "  "));
        });
  }

  private static String bounds(Fields row) {
    return Text.figure(row, "wh_per_successful_task_low")
        + " to "
        + Text.figure(row, "wh_per_successful_task_high");
  }

  private static String price(Fields row) {
    String amount = Text.figure(row, "cost_per_million_useful_tokens");
    return amount.equals(Text.UNKNOWN) || row.raw("currency") == null
        ? amount
        : amount + " " + row.text("currency");
  }
}
