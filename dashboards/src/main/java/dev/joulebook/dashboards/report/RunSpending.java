package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.boundary;
import static dev.joulebook.dashboards.report.Amounts.energy;
import static dev.joulebook.dashboards.report.Amounts.money;
import static dev.joulebook.dashboards.report.Amounts.percent;
import static dev.joulebook.dashboards.report.Amounts.range;
import static dev.joulebook.dashboards.report.Amounts.ratio;
import static dev.joulebook.dashboards.report.Amounts.sentence;
import static dev.joulebook.dashboards.report.Amounts.whole;
import static dev.joulebook.dashboards.report.Amounts.with;

import dev.joulebook.model.Fields;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a run took in energy and money. {@code at} is the boundary of its headline. */
record RunSpending(RunRows views, Fields cost, @Nullable String at) {
  private static final List<Map.Entry<String, String>> COST_TERMS =
      List.of(
          Map.entry("accelerator_cost", "Accelerators"), Map.entry("energy_cost", "Electricity"),
          Map.entry("input_token_cost", "Input tokens"),
              Map.entry("output_token_cost", "Output tokens"),
          Map.entry("fixed_cost", "Fixed"), Map.entry("outage_cost", "Outage"),
          Map.entry("failed_tasks_cost", "Failed tasks"), Map.entry("total_cost", "Total"));

  void addTo(Page page) {
    energyByBoundary(page.section("Energy"));
    uses(page.section("Where the energy went"));
    costTerms(page.section("Cost"));
  }

  private void energyByBoundary(Section section) {
    section
        .table(
            views
                .table("run_energy", "energy_wh DESC NULLS LAST, boundary")
                .text("Boundary", row -> sentence(boundary(row.text("boundary"))))
                .number("Energy", row -> energy(row.number("energy_wh")))
                .number(
                    "Bounds",
                    row ->
                        range(
                            energy(row.number("energy_wh_low")),
                            energy(row.number("energy_wh_high"))))
                .number("Mean power", row -> with(row.number("mean_watts"), "W"))
                .number("Per successful task", row -> energy(row.number("wh_per_successful_task")))
                .number("Per useful token", row -> with(row.number("joules_per_useful_token"), "J"))
                .number("Time metered", row -> percent(row.number("coverage")))
                .text("Method", row -> row.text("method"))
                .marking(row -> Objects.equals(row.text("boundary"), at)))
        .note("Each boundary includes those inside it, so the rows must not be added.");
  }

  private void uses(Section section) {
    List<Fields> uses =
        views.rows("run_energy_uses", "energy_wh DESC").stream()
            .filter(
                use ->
                    Objects.equals(use.text("boundary"), at)
                        && use.required("energy_wh", use::number) > 0)
            .toList();
    double total = uses.stream().mapToDouble(use -> use.required("energy_wh", use::number)).sum();
    section
        .table(
            new ReportTable<>(uses)
                .from(views.query("run_energy_uses", "boundary, energy_wh DESC"))
                .text("Work", use -> sentence(use.required("outcome", use::text).replace('_', ' ')))
                .number("Requests", use -> whole(use.number("requests")))
                .number("Energy " + boundary(at), use -> energy(use.number("energy_wh")))
                .number("Share", use -> percent(ratio(use.number("energy_wh"), total))))
        .note(
            "An allocation: each instant's energy is shared equally among the requests in flight.");
  }

  private void costTerms(Section section) {
    String currency = cost.text("currency");
    section.table(
        new ReportTable<>(
                COST_TERMS.stream().filter(term -> cost.raw(term.getKey()) != null).toList())
            .from(views.query("run_costs", "run"))
            .text("Term", Map.Entry::getValue)
            .text(
                "Quantity",
                term ->
                    switch (term.getKey()) {
                      case "accelerator_cost" ->
                          with(cost.number("accelerator_hours"), "accelerator-hours");
                      case "energy_cost" ->
                          with(cost.number("energy_kwh"), "kWh ")
                              + boundary(cost.text("energy_boundary"));
                      default -> "";
                    })
            .number("Amount", term -> money(cost.number(term.getKey()), currency))
            .number(
                "Share",
                term -> percent(ratio(cost.number(term.getKey()), cost.number("total_cost"))))
            .marking(term -> term.getKey().equals("total_cost")));
    section.note(
        "A term without a price is left out." + (currency == null ? " No currency was set." : ""));
    if (cost.raw("co2e_kg") != null) {
      section.say(
          "Its electricity %s caused %s of CO₂e."
              .formatted(
                  boundary(cost.text("energy_boundary")), with(cost.number("co2e_kg"), "kg")));
    }
  }
}
