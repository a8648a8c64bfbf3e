package dev.joulebook.dashboards.report;

import static j2html.TagCreator.a;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.tr;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.Tail;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Rows;
import j2html.TagCreator;
import j2html.tags.DomContent;
import j2html.tags.specialized.TbodyTag;
import j2html.tags.specialized.ThTag;
import j2html.tags.specialized.TrTag;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table of a report, column by column. A column in which nothing is known is left out. */
public final class ReportTable<R> {
  private final class Cells {
    final String heading;
    final String style;
    final List<String> values;
    Function<R, @Nullable Address> link = row -> null;
    @Nullable Address sorted;
    @Nullable String order;

    Cells(String heading, String style, List<String> values) {
      this.heading = heading;
      this.style = style;
      this.values = values;
    }

    boolean isKnown() {
      return values.stream().anyMatch(value -> !value.isEmpty() && !value.equals(Amounts.UNKNOWN));
    }
  }

  private final List<R> rows;
  private final List<Cells> columns = new ArrayList<>();
  private Predicate<R> marked = row -> false;
  private @Nullable Function<R, DomContent> control;
  private @Nullable String query;

  public ReportTable(List<R> rows) {
    this.rows = rows;
  }

  /** An answer's table, as it is worded there. A column of figures is aligned as one. */
  public static ReportTable<List<@Nullable Object>> of(Answer.Part part) {
    Rows shown = part.shown();
    ReportTable<List<@Nullable Object>> grid = new ReportTable<>(shown.rows()).from(part.query());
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

  /** The SQL that gives its figures. */
  public ReportTable<R> from(String sql) {
    query = sql;
    return this;
  }

  public ReportTable<R> text(String heading, Function<R, @Nullable String> cell) {
    return column(heading, false, cell);
  }

  public ReportTable<R> number(String heading, Function<R, @Nullable String> cell) {
    return column(heading, true, cell);
  }

  /** A column of a latency, in rows that {@code fields} reads. */
  public ReportTable<R> latency(Tail tail, Function<R, Fields> fields) {
    return number(
        tail.label(), row -> tail.cell(fields.apply(row), Amounts::millis, Amounts.UNKNOWN));
  }

  /** Where the last column's cells lead. */
  public ReportTable<R> linked(Function<R, @Nullable Address> link) {
    last().link = link;
    return this;
  }

  /**
   * Where the table is sorted by the last column.
   *
   * @param order "ascending" or "descending" if it is sorted so now
   */
  public ReportTable<R> sortedAt(Address address, @Nullable String order) {
    last().sorted = address;
    last().order = order;
    return this;
  }

  /** Puts a control before each row, on the web. */
  public ReportTable<R> controlled(Function<R, DomContent> input) {
    control = input;
    return this;
  }

  /** Sets off the rows that are the answer, or a total. */
  public ReportTable<R> marking(Predicate<R> which) {
    marked = which;
    return this;
  }

  boolean isEmpty() {
    return columns.stream().noneMatch(Cells::isKnown);
  }

  DomContent render(Medium medium) {
    List<Cells> shown =
        columns.stream().filter(each -> each.isKnown() || each.order != null).toList();
    Function<R, DomContent> input = medium == Medium.WEB ? control : null;
    TrTag headings = tr().condWith(input != null, td());
    shown.forEach(column -> headings.with(heading(column, medium)));
    TbodyTag body = tbody();
    for (int i = 0; i < rows.size(); i++) {
      R row = rows.get(i);
      TrTag line = tr().withCondClass(marked.test(row), "marked");
      if (input != null) {
        line.with(td(input.apply(row)));
      }
      for (Cells column : shown) {
        line.with(
            td(medium.link(column.values.get(i), column.link.apply(row))).withClass(column.style));
      }
      body.with(line);
    }
    // With a tab index, the arrow keys scroll it.
    boolean narrow =
        shown.size() <= 3 && shown.stream().skip(1).noneMatch(each -> each.style.equals("prose"));
    DomContent table =
        div(table(thead(headings), body))
            .withClass(narrow ? "scroll narrow" : "scroll")
            .attr("tabindex", 0);
    return medium == Medium.FILE || query == null
        ? table
        : each(
            table,
            p(a("SQL of this table").withHref(Address.sql(query).toString())).withClass("source"));
  }

  private DomContent heading(Cells column, Medium medium) {
    boolean figures = column.style.equals("number");
    ThTag cell =
        th(figures ? medium.defined(column.heading) : TagCreator.text(column.heading))
            .withCondClass(figures, "number");
    if (column.sorted != null && medium == Medium.WEB) {
      cell.condAttr(column.order != null, "aria-sort", column.order)
          .with(
              a().withClass("sort")
                  .withHref(column.sorted.toString())
                  .attr("aria-label", "Sort by " + column.heading));
    }
    return cell;
  }

  private Cells last() {
    return columns.get(columns.size() - 1);
  }

  private ReportTable<R> column(
      String heading, boolean figures, Function<R, @Nullable String> cell) {
    List<String> values =
        rows.stream()
            .map(row -> Words.safe(requireNonNullElse(cell.apply(row), Amounts.UNKNOWN)))
            .toList();
    // Short names stay on one line; the rest may break anywhere.
    String style =
        figures
            ? "number"
            : values.stream().allMatch(value -> value.length() <= 28) ? "short" : "prose";
    columns.add(new Cells(Words.safe(heading), style, values));
    return this;
  }
}
