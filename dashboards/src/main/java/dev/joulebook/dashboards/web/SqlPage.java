package dev.joulebook.dashboards.web;

import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.li;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.textarea;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.tr;
import static j2html.TagCreator.ul;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.session.PageSession;
import dev.joulebook.warehouse.session.QueryException;
import dev.joulebook.warehouse.session.QueryResult;
import dev.joulebook.warehouse.session.SqlType;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query beside the list of views. It runs behind the gate and limits of the SQL endpoint. */
final class SqlPage {
  private static final int MOST_SHOWN = 500;
  private static final int LONGEST_CELL = 400;
  private static final Set<SqlType> NUMBERS =
      EnumSet.of(
          SqlType.SMALLINT,
          SqlType.INTEGER,
          SqlType.BIGINT,
          SqlType.NUMERIC,
          SqlType.REAL,
          SqlType.DOUBLE);

  private SqlPage() {}

  static Screen of(PageSession session, Address here) {
    Page page = new Page("SQL", "SQL");
    Screen screen = new Screen(page).with(editor(here)).with(views());
    screen.onSubmit = true;
    if (query(here).isEmpty()) {
      page.section("")
          .onWeb(
              p("Write a query, or choose a view. The dialect is DuckDB's, and nothing can be changed from here.")
                  .withClass("empty"));
      return screen;
    }
    try (QueryResult result = session.ask(query(here))) {
      page.section("").onWeb(rows(result));
      screen.offering("Download CSV", here.with(Site.DOWNLOAD, "csv"));
    } catch (QueryException failure) {
      page.warn("The query failed.", String.valueOf(failure.getMessage()));
      screen.status = 400;
    }
    return screen;
  }

  static void write(PageSession session, Address here, RowSink table) {
    try (QueryResult result = session.ask(query(here))) {
      table.start(result.fields().stream().map(QueryResult.Field::name).toList());
      for (List<@Nullable String> row = result.next(); row != null; row = result.next()) {
        table.row(spelled(result, row));
      }
      table.end();
    }
  }

  private static String query(Address here) {
    return requireNonNullElse(here.get("q"), "").strip().replaceFirst(";$", "");
  }

  private static DomContent editor(Address here) {
    return div(
            Controls.field(
                "Query",
                textarea(requireNonNullElse(here.get("q"), ""))
                    .withName("q")
                    .withRows("10")
                    .withPlaceholder(
                        "SELECT run, output_tokens_per_s FROM operating_points ORDER BY 2 DESC LIMIT 10")
                    .attr("spellcheck", "false")),
            p(button("Run").withClass("primary"), span(" or Ctrl+Enter").withClass("note")))
        .withClass("editor");
  }

  private static DomContent views() {
    return nav(
            span("Views"),
            ul(
                each(
                    Views.publicNames().stream().sorted().toList(),
                    view ->
                        li(
                            new Link(view, Address.sql("SELECT * FROM " + view + " LIMIT 100"))
                                .render()))))
        .withClass("views")
        .attr("aria-label", "Views");
  }

  private static DomContent rows(QueryResult result) {
    List<QueryResult.Field> fields = result.fields();
    List<DomContent> lines = new ArrayList<>();
    long count = 0;
    for (List<@Nullable String> row = result.next(); row != null; row = result.next()) {
      if (++count <= MOST_SHOWN) {
        List<@Nullable String> values = spelled(result, row);
        lines.add(
            tr().with(
                    IntStream.range(0, fields.size())
                        .mapToObj(i -> cell(fields.get(i), values.get(i)))));
      }
    }
    return each(
        p(Words.count(count, "row")
                + (count > MOST_SHOWN
                    ? "; these are the first " + MOST_SHOWN + ", and the download has all."
                    : "."))
            .attr("role", "status"),
        div(table(
                thead(
                    tr(
                        each(
                            fields,
                            field ->
                                th(Words.safe(field.name()))
                                    .withCondClass(NUMBERS.contains(field.type()), "number")))),
                tbody().with(lines)))
            .withClass("scroll rows")
            .attr("tabindex", 0));
  }

  private static DomContent cell(QueryResult.Field field, @Nullable String value) {
    String style =
        NUMBERS.contains(field.type())
            ? "number"
            : value != null && value.length() > 60 ? "prose" : "short";
    return value == null
        ? td("NULL").withClass(style + " null")
        : td(Words.safe(Words.shorten(value, LONGEST_CELL))).withClass(style);
  }

  /** PostgreSQL's t and f in full. */
  private static List<@Nullable String> spelled(QueryResult result, List<@Nullable String> row) {
    List<@Nullable String> values = new ArrayList<>(row);
    for (int i = 0; i < row.size(); i++) {
      if (row.get(i) != null && result.fields().get(i).type() == SqlType.BOOLEAN) {
        values.set(i, String.valueOf("t".equals(row.get(i))));
      }
    }
    return values;
  }
}
