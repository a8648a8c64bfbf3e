package dev.joulebook.warehouse.decisions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.query.MemoryWarehouse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The steps of offers.sql and planning.sql. */
class PlanStepsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  private static final String DEMAND =
      "workload: {input_tokens: 100, output_tokens: 100, slo: {ttft_ms: 100}}, "
          + "demand: {mean: 20000, peak: 40000, growth: 0.25, headroom: 0.2, spare_replicas: 1}";

  @Test
  void theManualsExampleComesOut() {
    String plan =
        """
        {%s, candidates: [{name: 'a', "current": true, stated: {rate_per_accelerator: 1000},
          accelerators_per_replica: 8, accelerator_hour_price: 2.5, outage_cost: 1000}]}
        """
            .formatted(DEMAND);
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT accelerators, monthly_cost, round(utilization, 3), round(cost_per_million_useful_tokens, 3),
                  decision, reason_code, note_codes
                FROM capacity_plan(%s)
                """
                    .formatted(plan)))
        .containsExactly("72 | 132400.0 | 0.278 | 2.519 | keep | COSTS_LEAST | [RATE_STATED]");
  }

  @Test
  void withinTheTieBandTheLowerRiskWins() {
    WAREHOUSE.given(
        "priced",
        """
        SELECT * EXCLUDE (name, score), score::DOUBLE AS score, score::DOUBLE AS monthly_cost, score IS NULL AS over_budget,
          {name: name, owned: {accelerators_on_hand: 0, power_budget_kw: 50::DOUBLE}} AS given, 61.25::DOUBLE AS kw,
          1 AS traffic, 0.05::DOUBLE AS tie_band, number = 4 AS is_current, 8 AS gpus, 'H100' AS accelerator,
          'm' AS model, 'curve' AS source, NULL::STRUCT(code VARCHAR, words VARCHAR) AS refused
        FROM (VALUES (1, 'cheap', 100, 'high'), (2, 'safe', 105, 'low'), (3, 'middling', 101, 'medium'),
          (4, 'today', 150, 'low'), (5, 'hot', NULL, 'low')) AS rows_given(number, name, score, risk)
        """);
    assertThat(
            WAREHOUSE.lines(
                "SELECT chosen, saving, why.code, why.words FROM _ranked_candidates('priced') ORDER BY number"))
        .containsExactly(
            "false | 50.0 | TIES_AT_NO_LOWER_RISK | it ties on cost, but its risk is no lower",
            "true | 45.0 | TIES_AT_NO_MORE_RISK | it is within 5% of cheap, at no more risk",
            "false | 49.0 | TIES_AT_NO_LOWER_RISK | it ties on cost, but its risk is no lower",
            "false | 0.0 | COSTS_PERCENT_MORE | it costs 50% more than cheap",
            "false | null | OVER_POWER_BUDGET | it needs 61.2 kW, and the power budget is 50 kW");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          2 AS accelerators                                        | null
          'Offline' AS scenario                                    | OFFLINE_RESULT
          false AS comparable, false AS complete                   | NO_COMPLETE_POINT
          false AS comparable                                      | UNLIKE_REPETITIONS
          NULL::BOOLEAN AS meets_slo                               | SLO_UNPROVEN
          NULL::BOOLEAN AS meets_slo, 'REQUESTS_PRUNED' AS judged_on_code | SLO_NEEDS_PRUNED_REQUESTS
          false AS meets_slo                                       | SLO_MISSED
          false AS meets_slo, 'REQUESTS_LACKING' AS judged_on_code | SLO_UNMEASURABLE
          'open' AS load, 20 AS rate_per_s                         | OVERLOADED
          NULL::INTEGER AS accelerators                            | ACCELERATORS_UNKNOWN
          0 AS useful_tokens_per_s_mean                            | NO_USEFUL_RATE
          """)
  void aPointThatCannotSizeAPlanSaysWhy(String difference, String refusal) {
    WAREHOUSE.given(
        "points",
        """
        SELECT * REPLACE (%s) FROM (
          SELECT '1' AS pool, 'm' AS model, 'd' AS dataset, 'w' AS workload, 'closed' AS "load", 'server' AS scenario,
            8 AS concurrency, 8 AS mean_concurrency_mean, 1 AS accelerators, 900 AS useful_tokens_per_s_mean,
            9 AS successful_tasks_per_s_mean, 100 AS input_tokens_per_request, 100 AS output_tokens_per_request,
            true AS complete, true AS comparable, true AS meets_slo, 'REQUESTS' AS judged_on_code,
            9 AS rate_per_s, 9 AS tasks_per_s, 1000 AS tasks)
        """
            .formatted(difference));
    assertThat(
            WAREHOUSE.lines("SELECT refusal.code FROM _rated_points('points', {" + DEMAND + "})"))
        .containsExactly(refusal);
  }

  @Test
  void aCurveOffersItsBestPointWithinTheSloAndNamesANearerWorkload() {
    String totals =
        "'duration_s':%d,'attempts':100,'ok_requests':100,'input_tokens':10000,'output_tokens':%d,'ttft_p999_ms':%d";
    String contract = "'curve':'%s','load':'closed','concurrency':%d,'accelerators':2";
    WAREHOUSE.addTotals("slow", contract.formatted("long", 1), totals.formatted(100, 40_000, 50));
    WAREHOUSE.addTotals("best", contract.formatted("long", 2), totals.formatted(10, 40_000, 100));
    WAREHOUSE.addTotals("late", contract.formatted("long", 4), totals.formatted(5, 40_000, 101));
    WAREHOUSE.addTotals("near", contract.formatted("short", 1), totals.formatted(5, 11_000, 50));
    assertThat(
            WAREHOUSE.lines(
                "SELECT basis, rate, [one.words FOR one IN remarks IF one IS NOT NULL] FROM _measured_offers({%s, candidates: [{curve: 'long'}]})"
                    .formatted(DEMAND)))
        .containsExactly(
            "long at concurrency 2 | 1998.0 | [judged on reported p99.9, measured on 100 tokens in and 400 out, where the plan"
                + " has 100 and 100, and the nearest measured workload is that of short (100 in, 110 out)]");
  }
}
