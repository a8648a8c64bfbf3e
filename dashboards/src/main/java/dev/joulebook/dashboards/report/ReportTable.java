package dev.joulebook.dashboards.report;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.tr;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Rows;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of a report, column by column. A column in which nothing is known is left out. */
final class ReportTable<R> {
  private record Cells(String heading, String style, List<String> values) {}

  private final List<R> rows;
  private final List<Cells> columns = new ArrayList<>();
  private Predicate<R> marked = row -> false;

  ReportTable(List<R> rows) {
    this.rows = rows;
  }

  /** A table that is worded already. A column of figures is aligned as one. */
  static ReportTable<List<@Nullable Object>> of(Rows shown) {
    ReportTable<List<@Nullable Object>> grid = new ReportTable<>(shown.rows());
    for (int i = 0; i < shown.columns().size(); i++) {
      int index = i;
      Function<List<@Nullable Object>, @Nullable String> cell =
          row -> String.valueOf(row.get(index)).replaceFirst("^-$", Amounts.UNKNOWN);
      List<String> values =
          shown.rows().stream().map(row -> String.valueOf(row.get(index))).toList();
      boolean figures = values.stream().allMatch(value -> value.matches("[-+]?[\\d,.]*[%x]?"));
      String heading = shown.columns().get(i);
      grid.column(heading.startsWith("kWh") ? heading : Amounts.sentence(heading), figures, cell);
    }
    return grid;
  }

  ReportTable<R> text(String heading, Function<R, @Nullable String> cell) {
    return column(heading, false, cell);
  }

  ReportTable<R> number(String heading, Function<R, @Nullable String> cell) {
    return column(heading, true, cell);
  }

  /** A column of a latency, in rows that {@code fields} reads. */
  ReportTable<R> latency(Tail tail, Function<R, Fields> fields) {
    return number(
        tail.label(), row -> tail.cell(fields.apply(row), Amounts::millis, Amounts.UNKNOWN));
  }

  /** Sets off the rows that are the answer, or a total. */
  ReportTable<R> marking(Predicate<R> which) {
    marked = which;
    return this;
  }

  Optional<DomContent> render() {
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    Stream<DomContent> lines =
        IntStream.range(0, rows.size())
            .mapToObj(
                row ->
                    tr(each(
                            columns,
                            column -> td(column.values().get(row)).withClass(column.style())))
                        .withCondClass(marked.test(rows.get(row)), "marked"));
    DomContent headings =
        tr(
            each(
                columns,
                column ->
                    th(Words.safe(column.heading()))
                        .withCondClass(column.style().equals("number"), "number")));
    return Optional.of(div(table(thead(headings), tbody().with(lines))).withClass("scroll"));
  }

  private ReportTable<R> column(
      String heading, boolean figures, Function<R, @Nullable String> cell) {
    List<String> values =
        rows.stream()
            .map(row -> Words.safe(requireNonNullElse(cell.apply(row), Amounts.UNKNOWN)))
            .toList();
    if (values.stream().anyMatch(value -> !value.isEmpty() && !value.equals(Amounts.UNKNOWN))) {
      // Short names stay on one line; the rest may break anywhere.
      String style =
          figures
              ? "number"
              : values.stream().allMatch(value -> value.length() <= 24) ? "short" : "prose";
      columns.add(new Cells(heading, style, values));
    }
    return this;
  }
}
