package dev.joulebook.dashboards.web;

import static dev.joulebook.dashboards.report.Amounts.whole;
import static j2html.TagCreator.each;
import static j2html.TagCreator.fieldset;
import static j2html.TagCreator.legend;
import static j2html.TagCreator.p;
import static j2html.TagCreator.text;

import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.session.PageSession;
import j2html.tags.DomContent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The runs that a page is about, and the controls by which they are judged. */
final class ChosenRuns {
  private static final int MOST_RUNS = 2000;
  private static final String PRICE = "price.";

  private record Limit(String name, String words, List<Double> steps) {}

  private static final List<Limit> LIMITS =
      List.of(
          new Limit("ttft_ms", "First token within, ms", Controls.steps(1, 5)),
          new Limit("tpot_ms", "Each token within, ms", Controls.steps(0, 3)),
          new Limit("e2e_ms", "Whole request within, ms", Controls.steps(2, 6)),
          new Limit("task_ms", "Whole task within, ms", Controls.steps(2, 6)),
          new Limit("tokens_per_s_per_user", "Tokens/s for each user", Controls.steps(0, 3)),
          new Limit(
              "attainment",
              "Share of good answers",
              List.of(0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)));

  private final Address here;
  private final List<Fields> runs;

  /** Narrows the session to the runs that meet a condition on the view {@code runs}. */
  ChosenRuns(PageSession session, Address here, String condition) {
    this(session, here, condition, "false");
  }

  /**
   * {@code others} is a condition on {@code _run_figures}, for runs that only lend their figures.
   */
  ChosenRuns(PageSession session, Address here, String condition, String others) {
    this.here = here;
    runs =
        session
            .newest(
                "SELECT run, curve, accelerator, accelerators, accelerator_hour_price, currency, COLUMNS('^slo_') FROM runs WHERE %s ORDER BY run LIMIT %d"
                    .formatted(condition, MOST_RUNS + 1))
            .named();
    if (runs.size() > MOST_RUNS) {
      throw new BadInputException(
          "that is over %s runs; tick fewer curves or some of their runs, or use the command line"
              .formatted(whole(MOST_RUNS)));
    }
    session.narrowToFigures(
        runs.stream().map(row -> String.valueOf(row.raw("run"))).toList(), others);
  }

  boolean has(String column, String name) {
    return runs.stream().anyMatch(run -> name.equals(run.raw(column)));
  }

  void require(String column, List<String> names) {
    for (String name : names) {
      if (!has(column, name)) {
        throw new NotFoundException(
            "there is no %s %s; it may have been deleted or amended"
                .formatted(column, Words.quote(name)));
      }
    }
  }

  /** By the address's limits, unless it has none or they are the runs' own. */
  Judging judging() {
    Map<String, Double> limits = new LinkedHashMap<>();
    for (Limit limit : LIMITS) {
      Double value = new Parameters(here).amount(limit.name());
      if (value != null) {
        Judging.addLimit(limits, limit.name(), value);
      }
    }
    // The form sends the limits that it began with, also when only a price has moved.
    boolean own =
        LIMITS.stream()
            .allMatch(
                limit ->
                    Objects.equals(shared(runs, "slo_" + limit.name()), limits.get(limit.name())));
    return new Judging(limits.isEmpty() || own ? null : limits, here.get("boundary"));
  }

  /**
   * The address's price of an hour of each kind of accelerator, where that is not the runs' own.
   */
  Map<String, Double> prices() {
    Map<String, Double> prices = new TreeMap<>();
    byAccelerator()
        .forEach(
            (kind, own) -> {
              Double price = new Parameters(here).amount(PRICE + kind);
              if (price != null && !price.equals(shared(own, "accelerator_hour_price"))) {
                prices.put(kind, price);
              }
            });
    return prices;
  }

  DomContent limitControls() {
    Map<String, Double> given = judging().slo();
    return fieldset(
        legend("The SLO"),
        each(
            LIMITS,
            limit -> {
              Double value =
                  given == null ? shared(runs, "slo_" + limit.name()) : given.get(limit.name());
              return value == null && limit.name().equals("task_ms")
                  ? text("")
                  : Controls.slider(limit.words(), limit.name(), value, "not set", limit.steps());
            }));
  }

  DomContent priceControls() {
    Map<String, List<Fields>> kinds = byAccelerator();
    Map<String, Double> given = prices();
    List<String> currencies =
        runs.stream().map(run -> run.text("currency")).filter(Objects::nonNull).distinct().toList();
    return fieldset(
        legend(
            "The price of a GPU-hour"
                + (currencies.size() == 1 ? ", in " + currencies.get(0) : "")),
        kinds.isEmpty()
            ? p("These runs do not say how many accelerators they used; set accelerators with joulebook amend.")
                .withClass("note")
            : each(
                kinds.entrySet(),
                kind ->
                    Controls.slider(
                        kind.getKey().isEmpty() ? "Accelerator" : kind.getKey(),
                        PRICE + kind.getKey(),
                        given.getOrDefault(
                            kind.getKey(), shared(kind.getValue(), "accelerator_hour_price")),
                        "as declared",
                        Controls.steps(-1, 2))));
  }

  private Map<String, List<Fields>> byAccelerator() {
    return runs.stream()
        .filter(run -> run.raw("accelerators") != null)
        .collect(
            Collectors.groupingBy(
                run -> Objects.toString(run.raw("accelerator"), ""),
                TreeMap::new,
                Collectors.toList()));
  }

  /** The value that all have, if they do. */
  private static @Nullable Double shared(List<Fields> runs, String column) {
    return runs.stream().map(run -> run.raw(column)).distinct().count() == 1
        ? runs.get(0).number(column)
        : null;
  }
}
