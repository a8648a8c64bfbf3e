package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.cents;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.plain;
import static dev.joulebook.dashboards.report.Amounts.ratio;
import static dev.joulebook.dashboards.report.Amounts.with;
import static dev.joulebook.dashboards.report.FleetReport.name;
import static dev.joulebook.dashboards.report.FleetReport.sum;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement's waste, the parts of its energy, and its kinds of carbon. {@code totals} has a row
 * for each currency, and {@code query} gives {@code teams}.
 */
record FleetBreakdown(List<Fields> totals, List<Fields> teams, String query) {
  private static final double LEAST_KWH = 1e-6;

  private record Waste(String what, double hours, @Nullable Double cost, Fields team) {}

  private record Part(String what, @Nullable Double amount) {}

  void waste(Section section) {
    List<Waste> wastes = new ArrayList<>();
    for (String kind : List.of("unheld", "idle")) {
      for (Fields team : teams) {
        Double hours = team.number(kind + "_accelerator_hours");
        if (hours != null && hours > 0) {
          String what =
              kind.equals("idle") ? "Held by " + name(team) + ", and idle" : "Held by nobody";
          wastes.add(new Waste(what, hours, team.number(kind + "_cost"), team));
        }
      }
    }
    section
        .table(
            new ReportTable<>(wastes)
                .from(query)
                .text("GPUs", Waste::what)
                .number("Accelerator-hours", waste -> plain(waste.hours))
                .number("Cost", waste -> cents(waste.cost, waste.team.text("currency")))
                .number(
                    "Of the total cost", waste -> percent(ratio(waste.cost, total(waste.team)))))
        .note(
            "These costs are part of those above, and include electricity. Idle means under 5% utilization in a minute, so it is known only of GPUs that report their utilization.");
  }

  void energy(Section section) {
    Double billedKwh = sum(totals, "billed_kwh");
    List<Part> parts =
        new ArrayList<>(
            known(
                new Part("Accelerators", sum(totals, "accelerator_kwh")),
                new Part("The rest of their hosts", sum(totals, "rest_of_host_kwh")),
                new Part("The facility (PUE)", sum(totals, "facility_kwh"))));
    if (billedKwh == null || parts.isEmpty()) {
      return;
    }
    double undividedKwh =
        billedKwh - parts.stream().mapToDouble(part -> requireNonNullElse(part.amount, 0.0)).sum();
    if (undividedKwh > LEAST_KWH) {
      parts.add(new Part("Hosts whose GPUs have no meter", undividedKwh));
    }
    Part whole = new Part("Total", billedKwh);
    parts.add(whole);
    Double estimatedWh = sum(totals, "estimated_wh");
    section
        .table(
            new ReportTable<>(parts)
                .from(query)
                .text("Part", Part::what)
                .number("kWh", part -> plain(part.amount))
                .number("Share", part -> percent(ratio(part.amount, billedKwh)))
                .marking(whole::equals))
        .note(
            "Electricity and its CO₂e rest on this total."
                + (estimatedWh == null
                    ? ""
                    : " Of it, %s are an estimate of the wall."
                        .formatted(with(estimatedWh / 1000, "kWh"))));
  }

  void carbon(Section section) {
    section
        .table(
            new ReportTable<>(
                    known(
                        new Part("Electricity, location-based", sum(totals, "co2e_kg")),
                        new Part("Electricity, market-based", sum(totals, "market_co2e_kg")),
                        new Part("Embodied in hardware", sum(totals, "embodied_co2e_kg"))))
                .from(query)
                .text("Kind", Part::what)
                .number("kg CO₂e", part -> plain(part.amount)))
        .note(
            "Location-based uses the grid's intensity, and market-based that of the site's contracts. They count the same electricity, so never add them. Embodied carbon is spread over each host's life.");
  }

  /** In the currency of a row. */
  private @Nullable Double total(Fields row) {
    return sum(
        totals.stream()
            .filter(total -> Objects.equals(total.text("currency"), row.text("currency")))
            .toList(),
        "total_cost");
  }

  private static List<Part> known(Part... parts) {
    return Stream.of(parts).filter(part -> part.amount != null).toList();
  }
}
