package dev.joulebook.dashboards.web;

import static dev.joulebook.dashboards.report.Amounts.whole;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.ReportTable;
import dev.joulebook.dashboards.report.Section;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.PageSession;
import j2html.tags.DomContent;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A long list that is searched, sorted, paged and ticked through its address. */
final class Listing {
  private static final int PAGE_ROWS = 50;
  private static final int MOST_WORDS = 12;
  private static final String NEWEST_FIRST = "-ran_at";

  final String query;
  final List<Fields> rows;
  final long matching;
  private final Address here;
  private final String key;
  private final String sort;
  private final long page;

  /**
   * @param source a query whose column {@code key} names each row
   * @param searched the columns in which each word of a search must be found
   * @param sortable the columns that it may be sorted by
   */
  Listing(
      PageSession session,
      Address here,
      String source,
      String key,
      String searched,
      Set<String> sortable) {
    this.here = here;
    this.key = key;
    sort = requireNonNullElse(here.get("sort"), NEWEST_FIRST);
    if (!sortable.contains(column(sort))) {
      throw new BadInputException(
          "the list cannot be sorted by %s; use one of %s"
              .formatted(Words.quote(sort), String.join(", ", new TreeSet<>(sortable))));
    }
    page = Math.max(1, requireNonNullElse(new Parameters(here).amount("page"), 1.0).longValue());
    List<String> words =
        Arrays.stream(requireNonNullElse(here.get("q"), "").split("\\s+", -1))
            .filter(word -> !word.isEmpty())
            .toList();
    if (words.size() > MOST_WORDS) {
      throw new BadInputException("a search takes at most " + MOST_WORDS + " words");
    }
    String found =
        words.stream()
            .map(
                word ->
                    "contains(lower(concat_ws(' ', %s)), lower(%s))"
                        .formatted(searched, Sql.literal(word)))
            .collect(joining("\n  AND ", "\nWHERE ", ""));
    query =
        "SELECT *, count(*) OVER () AS matching FROM (\n%s)%s\nORDER BY %s %s NULLS LAST, %s LIMIT %d OFFSET %d"
            .formatted(
                source.strip(),
                words.isEmpty() ? "" : found,
                column(sort),
                sort.startsWith("-") ? "DESC" : "ASC",
                key,
                PAGE_ROWS,
                (page - 1) * PAGE_ROWS);
    rows = session.newest(query).named();
    matching = rows.isEmpty() ? 0 : rows.get(0).required("matching", rows.get(0)::total);
  }

  List<String> ticked() {
    return here.all("tick");
  }

  /** Lets the table's last column sort the list by this one. */
  void sortable(ReportTable<Fields> table, String column) {
    String order =
        !column(sort).equals(column) ? null : sort.startsWith("-") ? "descending" : "ascending";
    table.sortedAt(
        here.without("page").with("sort", sort.equals(column) ? "-" + column : column), order);
  }

  /**
   * {@code actions} are what can be done with the ticked rows, and {@code hint} says how to get
   * some.
   */
  void addTo(Section section, ReportTable<Fields> table, String hint, List<Link> actions) {
    List<String> shown = rows.stream().map(this::name).toList();
    section.onWeb(
        div(
                span(ticked().isEmpty() ? hint : ticked().size() + " ticked")
                    .attr("role", "status"),
                each(actions, Link::asButton),
                ticked().isEmpty()
                    ? text("")
                    : new Link("Untick all", here.without("tick")).render(),
                Controls.hidden(
                    "tick", ticked().stream().filter(name -> !shown.contains(name)).toList()),
                Controls.kept(here, "sort", "page"))
            .withClass("ticked"));
    if (rows.isEmpty()) {
      section.onWeb(
          p(
                  text(page > 1 ? "The list is not that long. " : "Nothing matches. "),
                  new Link("Show all", Address.of(here.path())).render())
              .withClass("empty"));
      return;
    }
    section.table(table.from(query).controlled(this::tick)).onWeb(pager());
  }

  private DomContent tick(Fields row) {
    // By its id, the keyboard's focus stays when the list is replaced.
    return Controls.typed("checkbox", "tick", name(row))
        .withId("tick-" + rows.indexOf(row))
        .attr("aria-label", "Tick " + Words.safe(name(row)))
        .withCondChecked(ticked().contains(name(row)));
  }

  private DomContent pager() {
    long last = (matching - 1) / PAGE_ROWS + 1;
    return last == 1
        ? text("")
        : nav()
            .withClass("pager")
            .attr("aria-label", "Pages of the list")
            .condWith(page > 1, to("First", 1), to("Previous", page - 1))
            .with(span("Page %s of %s".formatted(whole(page), whole(last))))
            .condWith(page < last, to("Next", page + 1), to("Last", last));
  }

  private DomContent to(String words, long other) {
    return new Link(words, here.with("page", other == 1 ? null : other)).asButton();
  }

  private String name(Fields row) {
    return String.valueOf(row.raw(key));
  }

  private static String column(String sort) {
    return sort.replaceFirst("^-", "");
  }
}
