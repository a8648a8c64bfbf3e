package dev.joulebook.dashboards.answers;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.MacroCall;
import dev.joulebook.warehouse.query.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What each candidate would need and cost, and which to take. */
public final class PlanAnswer {
  private static final List<Integer> MULTIPLES = List.of(1, 2, 5, 10);

  private PlanAnswer() {}

  /**
   * {@code plan} has the shape of a plan file, is known to be well formed, and names curves in
   * full.
   */
  public static Answer of(Database database, String title, Map<String, Object> plan) {
    MacroCall call = MacroCall.of("capacity_plan", plan);
    AnsweredQuery growing = AnsweredQuery.of(database, call.with("multiples", MULTIPLES));
    int count = growing.all().size() / MULTIPLES.size();
    // Rows come in order of traffic, so the first are those of the plain call.
    AnsweredQuery today =
        new AnsweredQuery(
            call.query(),
            new Rows(growing.rows().columns(), growing.rows().rows().subList(0, count)),
            growing.all().subList(0, count));
    CurveLabels labels = CurveLabels.ofCurves(database, curves(plan));
    Row any = today.all().get(0);
    String currency = any.text("currency");
    List<Row> sized = today.where(row -> row.has("monthly_cost"));
    Answer.Part stacks =
        today.part(
            "candidates",
            "Candidates",
            named()
                .same("model", "scenario", "accelerator")
                .add("stack", row -> Words.shorten(row.text("engine"), 40))
                .add("tokens/s each", "tokens_per_s_per_accelerator")
                .add(
                    unit(any) + " per accelerator",
                    row ->
                        any.is("demand_unit", "tokens_per_s")
                            ? ""
                            : row.text("rate_per_accelerator"))
                .same("verification", "availability", "risk")
                .over(today.all()));
    return new Answer(
        title,
        List.of(
            stacks,
            stacks.showing(
                "size",
                "Size",
                named()
                    .same("replicas")
                    .add("GPUs", "accelerators")
                    .add("to buy", "accelerators_to_buy")
                    .add("purchase " + currency, "purchase_cost")
                    .add("GPU-hours", "accelerator_hours")
                    .add(currency + "/hour", "accelerator_hour_price")
                    .add("utilization", row -> row.formatted("%.1f%%", "utilization", 100))
                    .add("kWh a month", "monthly_kwh")
                    .add("at", "energy_boundary")
                    .over(sized)),
            stacks.showing(
                "cost",
                "Cost in " + currency,
                named()
                    .add("outage", "outage_cost")
                    .add("a month", "monthly_cost")
                    .add("per M useful", "cost_per_million_useful_tokens")
                    .add("saved a month", "monthly_saving")
                    .add("migration", "migration_cost")
                    .add(
                        "payback",
                        row ->
                            row.has("payback_months")
                                ? payback(row.number("payback_months"))
                                : Row.UNKNOWN)
                    .over(sized)),
            stacks.showing(
                "outcome",
                "Outcome",
                named()
                    .same("status", "reason")
                    .add("rests on", row -> labels.reword(row.framed("", "basis", "")))
                    .over(today.all())),
            growing.part("traffic", "As traffic grows", traffic(growing))),
        "candidates",
        verdict(today),
        notes(today),
        false);
  }

  /** The time in which a migration pays for itself, no more exactly than a plan can know it. */
  public static String payback(double months) {
    if (months == 0) {
      return "at once";
    }
    return months < 1 ? "under a month" : String.format(Locale.ROOT, "%,.1f months", months);
  }

  private static List<String> curves(Map<String, Object> plan) {
    List<String> curves = new ArrayList<>();
    if (plan.get("candidates") instanceof List<?> candidates) {
      for (Object candidate : candidates) {
        if (candidate instanceof Map<?, ?> keys && keys.get("curve") instanceof String curve) {
          curves.add(curve);
        }
      }
    }
    return curves;
  }

  private static Columns named() {
    return new Columns()
        .add("candidate", row -> row.text("candidate") + (row.is("current") ? " (current)" : ""));
  }

  private static String unit(Row row) {
    return row.text("demand_unit").replace("_per_s", "/s");
  }

  /** At each multiple, the candidate to take, and today's stack beside it. */
  private static Rows traffic(AnsweredQuery growing) {
    return new Columns()
        .add("traffic", row -> row.text("traffic") + "x")
        .add("target " + unit(growing.all().get(0)), "target_demand")
        .add("candidate", row -> row.text("candidate") + (row.is("current") ? " (current)" : ""))
        .same("status")
        .add("GPUs", "accelerators")
        .add("a month", "monthly_cost")
        .add("per M useful", "cost_per_million_useful_tokens")
        .same("scale")
        .add(
            "of largest published",
            row -> row.formatted("%.1f%%", "share_of_largest_published", 100))
        .over(
            growing.where(
                row ->
                    row.is("status", "chosen") || (row.is("current") && row.has("monthly_cost"))));
  }

  private static String verdict(AnsweredQuery today) {
    List<Row> chosen = today.where("status", "chosen");
    if (!today
        .where(row -> row.is("current") && row.is("reason_code", Reason.LENGTHS_UNMEASURED.name()))
        .isEmpty()) {
      return "No verdict: the current stack has no benchmark with these token lengths. Measure it with them, as bench --replay does, and plan again.";
    }
    if (chosen.isEmpty()) {
      return "No candidate can serve this demand; each has its reason above.";
    }
    Row best = chosen.get(0);
    String currency = " " + best.text("currency");
    String decision = best.text("decision");
    StringBuilder words =
        new StringBuilder(
                Character.toUpperCase(decision.charAt(0))
                    + decision.substring(1)
                    + ": "
                    + best.text("candidate"))
            .append(
                best.framed(
                    " on ",
                    "accelerators",
                    best.has("purchase_cost") ? " owned accelerators" : " rented accelerators"));
    if (best.number("accelerators_to_buy") > 0) {
      words.append(
          " (%s to buy, for %s%s)"
              .formatted(best.text("accelerators_to_buy"), best.text("purchase_cost"), currency));
    }
    words.append(
        ", at %s%s a month; %s."
            .formatted(best.text("monthly_cost"), currency, best.text("reason")));
    if (best.number("monthly_saving") > 0) {
      words
          .append(" That saves %s%s a month".formatted(best.text("monthly_saving"), currency))
          .append(
              best.number("payback_months") > 0
                  ? ", and pays back the migration in "
                      + payback(best.number("payback_months"))
                      + "."
                  : ".");
    }
    if (best.has("scale")) {
      words
          .append(
              "\nThe target of %s %s is a %s problem"
                  .formatted(best.text("target_demand"), unit(best), best.text("scale")))
          .append(
              best.has("largest_published")
                  ? ", at %s of the largest published system (%s: %s on %s accelerators)."
                      .formatted(
                          best.formatted("%.1f%%", "share_of_largest_published", 100),
                          best.text("largest_published"),
                          best.text("largest_published_result"),
                          best.text("largest_published_accelerators"))
                  : "; no published result in its units is stored to set beside it.");
    }
    return words.toString();
  }

  private static List<String> notes(AnsweredQuery today) {
    List<String> notes = new ArrayList<>();
    if (!today.where(row -> row.is("simulated")).isEmpty()) {
      notes.add("Some candidates rest on simulated runs; base no decision on their figures.");
    }
    today
        .where(row -> !row.list("notes").isEmpty())
        .forEach(
            row ->
                notes.add(
                    row.text("candidate") + ": " + String.join("; ", row.list("notes")) + "."));
    if (!today.where(row -> row.number("migration_cost") > 0).isEmpty()) {
      notes.add(
          "Candidates are ranked by monthly cost, with migration spread over "
              + today.all().get(0).text("horizon_months")
              + " months.");
    }
    if (!today.distinct("monthly_kwh").isEmpty()) {
      notes.add(
          "kWh take every accelerator at the chosen point's power all month, so they err on the high side.");
    }
    return notes;
  }
}
