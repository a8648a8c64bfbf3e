package dev.joulebook.dashboards.web;

import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.whole;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.dashboards.report.RunsTable;
import dev.joulebook.dashboards.report.Section;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.PageSession;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every run, to search, filter, sort and tick. */
final class RunsPage {
  static final Address ALL = Address.of("/runs");
  private static final List<String> FILTERS = List.of("model", "engine", "accelerator", "state");
  private static final int MOST_CHOICES = 200;

  /** With the columns that {@link RunsTable} reads. */
  static final String RUNS =
      """
      SELECT headline.*, "load", config, power_cap_watts, params, accelerator, accelerators, system, "precision",
        cache_state, curve, coalesce(runs.rate_per_s, runs.concurrency) AS load_level
      FROM _headlines AS headline JOIN runs USING (run)""";

  private RunsPage() {}

  static Screen of(PageSession session, Address here) {
    Fields held =
        session
            .newest(
                "SELECT count(*) AS runs, %s, list_sort(list_distinct(flatten(list(flags)))) AS flag FROM (%s)"
                    .formatted(
                        FILTERS.stream()
                            .map(
                                key ->
                                    "list_sort(list_distinct(list(%1$s)))[:%2$d] AS %1$s"
                                        .formatted(key, MOST_CHOICES))
                            .collect(Collectors.joining(", ")),
                        RUNS))
            .named()
            .get(0);
    long runs = held.required("runs", held::total);
    if (runs == 0) {
      return GettingStarted.runs("Runs");
    }
    Listing listing =
        new Listing(
            session,
            here,
            filtered(here),
            "run",
            "run, curve, model, engine, system, accelerator, config, params, flags, state",
            RunsTable.SORTABLE);
    Page page =
        new Page(
            "Runs",
            listing.matching == runs || listing.rows.isEmpty()
                ? Words.count(runs, "run")
                : whole(listing.matching) + " of " + Words.count(runs, "run"));
    Section section = page.section("");
    listing.addTo(
        section,
        RunsTable.brief(listing.rows, listing::sortable),
        "Tick runs to overlay them, or two to compare them.",
        CurvesPage.actions("run", listing.ticked()));
    section.note(
        "Runs may have done different work, at different boundaries and in different currencies, so an order is no ranking.");
    Screen screen =
        new Screen(page).with(Controls.search(here, "name, model, engine, setting or flag"));
    Stream.concat(FILTERS.stream(), Stream.of("flag"))
        .forEach(
            key ->
                screen.with(
                    Controls.choice(sentence(key), here, key, "Any", texts(held.raw(key)))));
    if (here.get("curve") != null || here.get("run") != null) {
      screen
          .with(Controls.kept(here, "curve", "run"))
          .offering("Show all runs", here.without("curve", "run", "page"));
    }
    return screen;
  }

  private static String filtered(Address here) {
    String conditions =
        Stream.concat(
                Stream.concat(FILTERS.stream(), Stream.of("curve", "run"))
                    .filter(key -> here.get(key) != null)
                    .map(key -> Sql.in("runs." + key, here.all(key))),
                here.all("flag").stream()
                    .map(flag -> "list_contains(flags, " + Sql.literal(flag) + ")"))
            .collect(Collectors.joining(" AND "));
    return conditions.isEmpty() ? RUNS : RUNS + "\nWHERE " + conditions;
  }

  static List<String> texts(@Nullable Object list) {
    return list instanceof List<?> values
        ? values.stream().map(String::valueOf).toList()
        : List.of();
  }
}
