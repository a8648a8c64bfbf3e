package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.times;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.billing.Grouping;
import dev.joulebook.warehouse.billing.LineSource;
import dev.joulebook.warehouse.billing.StatementPart;
import dev.joulebook.warehouse.billing.StatementPart.Summary;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What one team, holder or host used and cost, as a part of the fleet's statement. */
public final class FleetPartReport {
  /** From the widest to the narrowest. */
  public static final List<Grouping> LEVELS =
      List.of(Grouping.TEAM, Grouping.HOLDER, Grouping.HOST);

  private static final int MOST_ROWS = 200;

  private FleetPartReport() {}

  /** {@code here} is its address, to which a row's link adds one more key. */
  public static Page of(
      StatementPart part, LineSource source, Map<Grouping, String> within, Address here) {
    String name =
        LEVELS.stream()
            .filter(within::containsKey)
            .map(level -> Words.label(level) + " " + within.get(level))
            .collect(Collectors.joining(", "));
    Page page =
        new Page(
            "Fleet statement", sentence(name) + ", in " + FleetReport.inWords(source.period()));
    List<Fields> totals = part.totals().rows().named();
    if (totals.isEmpty()) {
      page.say("It has no hardware in this period.");
      return page;
    }
    String boundary = boundary(source.boundary());
    page.say(answer(totals, boundary));
    warn(page, totals, source, part);
    FleetReport.figures(page, totals, boundary);
    for (Grouping level : LEVELS) {
      if (!within.containsKey(level)) {
        Summary summary = part.dearest(level, MOST_ROWS);
        List<Fields> rows = summary.rows().named();
        if (rows.stream().anyMatch(row -> row.raw("name") != null)) {
          Section section =
              page.section("By " + Words.label(level))
                  .table(
                      new FleetTable(boundary)
                          .of(
                              sentence(Words.label(level)),
                              rows,
                              List.of(),
                              each -> here.with(Words.label(level), each))
                          .from(summary.query()));
          if (rows.size() == MOST_ROWS) {
            section.note(
                "The %d that cost most. Without its LIMIT, the SQL gives them all."
                    .formatted(MOST_ROWS));
          }
          if (level == Grouping.HOLDER && rows.stream().anyMatch(row -> row.raw("name") == null)) {
            section.note("Time that no pod or job held follows the GPU's assignment.");
          }
          if (part.isReopened(level) && !within.containsKey(Grouping.HOLDER)) {
            section.note("A closed month keeps no holders, so these are present data.");
          }
        }
      }
    }
    new FleetCharts(totals, boundary).days(page.section("By day"), part.days().rows().named());
    return page;
  }

  private static String answer(List<Fields> totals, String boundary) {
    String cost =
        totals.stream()
            .filter(total -> total.raw("total_cost") != null)
            .map(total -> money(total.number("total_cost"), total.text("currency")))
            .collect(Collectors.joining(" plus "));
    Double kwh = FleetReport.sum(totals, "energy_kwh");
    return (cost.isEmpty() ? "It has no price" : "It cost " + cost)
        + (kwh == null
            ? ", and none of its energy was metered " + boundary
            : ", and used " + energy(times(kwh, 1000)) + " " + boundary)
        + ".";
  }

  private static void warn(Page page, List<Fields> totals, LineSource source, StatementPart part) {
    if (part.isReopened(Grouping.TEAM)) {
      page.warn(
          "Present data.",
          "A closed month keeps no holders, so this may differ from its frozen statement.");
    } else {
      page.say(
          (source.closed() ? "As the month was closed. " : "Still open to revision. ")
              + "The notes of the whole fleet's statement apply here too.");
    }
    if (totals.stream().anyMatch(total -> Objects.equals(total.truth("simulated"), true))) {
      page.warnOfSimulation();
    }
    if (totals.stream()
        .anyMatch(
            total ->
                requireNonNullElse(total.number("coverage"), 1.0) < FleetReport.WELL_METERED)) {
      page.warn(
          "Not all was metered.",
          "Energy, electricity and emissions are too low by what was missed.");
    }
    if (totals.stream().anyMatch(total -> Objects.equals(total.truth("partial"), true))) {
      page.warn(
          "Partial.",
          "Some meters leave out the rest of the host, so electricity and emissions are too low.");
    }
  }
}
