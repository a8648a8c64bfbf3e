package dev.joulebook.cli;

import static java.util.Objects.requireNonNull;

import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.Choice;
import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.PlanAnswer;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.warehouse.Database;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Reads a plan. docs/decisions.md lists its keys, and capacity_plan has their defaults. */
final class PlanFile {
  private PlanFile() {}

  static Answer answer(Database database, Path file) {
    return PlanAnswer.of(
        database,
        "Plan " + file.getFileName(),
        read(file, name -> Choice.curveNamed(database, name)));
  }

  /** {@code curves} gives the full name of a curve. */
  static Map<String, Object> read(Path file, UnaryOperator<String> curves) {
    return Form.read(
        file,
        plan -> {
          plan.require("currency", "workload", "demand", "candidates")
              .read(
                  "currency",
                  code ->
                      requireNonNull(
                          Contract.EMPTY
                              .with(ContractKey.CURRENCY, code)
                              .text(ContractKey.CURRENCY)))
              .share("tie_band", 0, 1)
              .positives("horizon_months")
              .section("workload", PlanFile::workload)
              .section("demand", PlanFile::demand);
          Set<String> names = new HashSet<>();
          List<Form> candidates =
              plan.each("candidates", candidate -> candidate(candidate, names, curves));
          if (candidates.stream().filter(candidate -> candidate.is("current", true)).count() != 1) {
            throw new BadInputException("mark exactly one candidate with `current: true`");
          }
        });
  }

  private static void workload(Form workload) {
    workload
        .choice("scenario", "interactive", "server", "offline")
        .positives("timeout_s")
        .number("requests_per_task", 1, 1e6)
        .mapping("slo", PlanFile::limits);
    if (!workload.is("scenario", "offline") && !workload.has("slo")) {
      throw new BadInputException(
          "slo is missing; give limits such as {ttft_ms: 500}, or `scenario: offline`");
    }
    if (!workload.has("mix")) {
      lengths(workload);
      return;
    }
    double total =
        workload
            .each("mix", part -> lengths(part.require("share").texts("name").share("share", 0, 1)))
            .stream()
            .mapToDouble(part -> part.valueOf("share"))
            .sum();
    // Thirds, typed as 33% each, may pass.
    if (Math.abs(total - 1) > 0.015) {
      throw new BadInputException(
          "the shares of mix add up to " + Numbers.rounded(100 * total) + "%; make them 100%");
    }
  }

  private static void lengths(Form form) {
    form.require("input_tokens", "output_tokens").positives("input_tokens", "output_tokens");
  }

  private static Object limits(Fields given) {
    Map<String, Double> limits = new LinkedHashMap<>();
    for (String name : given.names()) {
      String text = given.required(name, given::name);
      Judging.addLimit(
          limits,
          name,
          Judging.limitName(name).equals("attainment")
              ? Form.fraction(name, text)
              : Form.decimal(name, text));
    }
    return limits;
  }

  private static void demand(Form demand) {
    demand
        .require("mean", "peak")
        .choice("unit", "tokens_per_s", "tasks_per_s", "users")
        .positives("mean", "peak")
        .share("growth", 0, 1000)
        .share("headroom", 0, 0.99)
        .count("spare_replicas", 0)
        .amounts("cold_start_s", "cold_starts_per_month");
    if (demand.is("unit", "users")) {
      demand.positives("tokens_per_s_per_user");
    }
    if (demand.has("cold_starts_per_month")) {
      demand.require("cold_start_s");
    }
    if (demand.valueOf("mean") > demand.valueOf("peak")) {
      throw new BadInputException("mean is above peak; correct one of them");
    }
  }

  private static void candidate(Form candidate, Set<String> names, UnaryOperator<String> curves) {
    candidate
        .require("name")
        .truth("current")
        .amounts("outage_cost", "migration_cost")
        .choice("risk", "low", "medium", "high")
        .read(
            "name",
            name -> {
              if (!names.add(name)) {
                throw new BadInputException(
                    "two candidates are named " + Words.quote(name) + "; rename one");
              }
              return name;
            });
    switch (candidate.oneOf("curve", "published", "stated", "api")) {
      case "curve" ->
          candidate
              .read("curve", curves::apply)
              .mapping("where", where -> conditions(where, Choice::runKey));
      case "published" ->
          candidate.mapping(
              "published",
              where -> {
                Map<String, List<String>> conditions = conditions(where, Choice::publishedKey);
                if (!conditions.containsKey("model")) {
                  throw new BadInputException(
                      "model is missing; results of different models cannot be ranked");
                }
                return conditions;
              });
      case "stated" ->
          candidate
              .require("accelerators_per_replica")
              .section(
                  "stated",
                  stated ->
                      stated
                          .require("rate_per_accelerator")
                          .positives("rate_per_accelerator")
                          .texts("model", "accelerator", "engine"));
      default -> {
        candidate.section(
            "api",
            api ->
                api.require("input_price_per_million", "output_price_per_million")
                    .amounts("input_price_per_million", "output_price_per_million")
                    .texts("model")
                    .share("useful_share", 0.01, 1));
        return;
      }
    }
    candidate.oneOf("accelerator_hour_price", "owned");
    candidate
        .count("accelerators_per_replica", 1)
        .amounts("accelerator_hour_price")
        .section(
            "owned",
            owned -> {
              owned
                  .require("purchase_price", "depreciation_months", "kwh_price")
                  .amounts("purchase_price", "kwh_price")
                  .positives("depreciation_months", "power_budget_kw", "watts_per_accelerator")
                  .number("pue", 1, 10)
                  .count("accelerators_on_hand", 0);
              if (candidate.is("current", true)) {
                owned.require("accelerators_on_hand");
              }
            });
  }

  private static Map<String, List<String>> conditions(
      Fields where, UnaryOperator<String> spelling) {
    Choice choice = Choice.ALL;
    for (String key : where.names()) {
      // A single value may hold commas, so only a YAML list is a list.
      choice =
          choice.and(
              spelling.apply(key),
              where.raw(key) instanceof List
                  ? where.required(key, where::list)
                  : List.of(where.required(key, where::name)));
    }
    return choice.conditions();
  }
}
