package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.cli.decisions.PlanFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
  private static final String HEAD =
      """
      currency: USD
      workload: {input_tokens: 400, output_tokens: 100, slo: {ttft_ms: 500}}
      demand: {mean: 20000, peak: 40000, growth: 25%, headroom: 20%, spare_replicas: 1}
      candidates:
      - {name: today, current: true, curve: eight, accelerator_hour_price: 2.50, outage_cost: 1000}
      """;

  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("plan.yaml"), text);
  }

  private List<String> plan(String text, String columns) throws IOException {
    return Sweeps.sql(
        "SELECT "
            + columns
            + " FROM ("
            + MacroCall.of("capacity_plan", PlanFile.read(file(text), name -> name)).query()
            + ")");
  }

  @Test
  void theWorkedExample() throws IOException {
    assertThat(Sweeps.product().run("plan", file(HEAD)).out())
        .containsPattern("today \\(current\\) +9 +72 +0 +52,560 +2.5 +27.8% +26,280 +wall")
        .containsPattern("today \\(current\\) +1,000 +132,400 +2.519")
        .containsPattern("10x +500,000 +today \\(current\\) +chosen +640 +1,169,000")
        .contains(
            "Keep: today on 72 rented accelerators",
            "is a fleet problem, at 312.5% of the largest published");
  }

  @Test
  void aFasterStackIsAnUpgradeThatPaysBackItsMigration() throws IOException {
    // 50,000 / (12,500 x 0.8) is exactly 5 replicas.
    assertThat(
            plan(
                HEAD
                    + "- {name: new, curve: eight faster, accelerator_hour_price: 2.5, migration_cost: 89600}",
                "status, decision, accelerators, monthly_saving, payback_months, reason"))
        .containsExactly(
            "dropped,,72,0.0,,it costs 45% more than new",
            "chosen,upgrade the stack,48,44800.0,2.0,it costs least of those that qualify");
  }

  @Test
  void aPointWhoseQueueGrewSizesOnlyABatch() throws IOException {
    // It finishes one of the two tasks that arrive each second, all within so loose a limit.
    String loose =
        HEAD.replace("ttft_ms: 500", "e2e_ms: 900000").replace("curve: eight", "curve: overload");
    assertThat(plan(loose, "status, reason_code")).containsExactly("refused,OVERLOADED");
    assertThat(plan(loose.replace("workload: {", "workload: {scenario: offline, "), "status"))
        .containsExactly("chosen");
  }

  @Test
  void aSharedMeterIsRemarkedAndMixedLengthsAreRefused() throws IOException {
    assertThat(
            plan(
                HEAD
                    + """
        - {name: shared, curve: crowded, accelerator_hour_price: 1}
        - {name: mixed, curve: lengths, where: {concurrency: 2}, accelerator_hour_price: 1}
        """,
                "candidate, contains(notes::VARCHAR, 'power is overstated'), contains(reason, 'token lengths')"))
        .containsExactly("today,false,false", "shared,true,false", "mixed,false,true");
  }

  @Test
  void withinTheTieBandTheLowerRiskWins() throws IOException {
    assertThat(
            plan(
                HEAD + "- {name: cheaper, curve: eight, accelerator_hour_price: 2.41, risk: high}",
                "status, decision"))
        .containsExactly("chosen,keep", "tied,");
  }

  @Test
  void ownedHardwareCostsDepreciationAndElectricityWithinAPowerBudget() throws IOException {
    String owned =
        "- {name: %s, curve: eight, owned: {purchase_price: 36000, depreciation_months: 36, kwh_price: 0.1, pue: 1.5, accelerators_on_hand: 32, power_budget_kw: %d}}%n";
    // 72 x 500 W x 1.5 is 54 kW.
    assertThat(
            plan(
                HEAD + owned.formatted("roomy", 55) + owned.formatted("tight", 53),
                "status, decision, accelerators_to_buy, round(monthly_kwh), round(monthly_cost)"))
        .containsExactly(
            "dropped,,0,26280.0,132400.0",
            "chosen,buy hardware,40,39420.0,75942.0",
            "dropped,,40,39420.0,75942.0");
  }

  @Test
  void publishedRowsAreClosedAndMarkedAndWhatCannotServeIsRefused() throws IOException {
    assertThat(
            plan(
                HEAD
                    + """
        - {name: a, published: {model: m}, accelerator_hour_price: 4}
        - {name: b, published: {model: m, scenario: offline}, accelerator_hour_price: 1}
        - {name: c, published: {model: pictures}, accelerator_hour_price: 1}
        - {name: d, published: {model: none}, accelerator_hour_price: 1}
        - {name: e, curve: good, accelerator_hour_price: 1}
        - {name: f, api: {input_price_per_million: 0.5, output_price_per_million: 1, useful_share: 50%}}
        """,
                "coalesce(decision, status), round(monthly_cost), replace(if(status = 'refused', reason, notes[1]), ',', '')"))
        .containsExactly(
            "dropped,132400.0,",
            "buy hardware,116800.0,not measured under your SLO or workload",
            "refused,,offline results say nothing of interactive traffic",
            "refused,,its results are in Queries/s and the demand is in tokens_per_s",
            "refused,,no published row matches",
            "refused,,no measured point meets the SLO",
            "dropped,315360.0,not measured under your SLO");
  }

  @Test
  void demandMayBeTasksOrUsersAndColdStartsAreBilled() throws IOException {
    String columns =
        "accelerators, accelerator_hours, round(cost_per_million_useful_tokens, 3), scale";
    assertThat(
            plan(
                HEAD.replace("mean: 20000, peak: 40000", "unit: tasks_per_s, mean: 200, peak: 400"),
                columns))
        .containsExactly("72,52560.0,2.519,fleet");
    // 64 users a replica, at 125 tokens/s each; 10 starts of 6 minutes on 8 accelerators.
    assertThat(
            plan(
                HEAD.replace(
                    "mean: 20000, peak: 40000",
                    "unit: users, mean: 20, peak: 40, cold_starts_per_month: 10, cold_start_s: 360"),
                columns))
        .containsExactly("16,11688.0,4.6,node");
  }

  @Test
  void aGapInWorkloadIsNotedAndATimeoutIsALimit() throws IOException {
    String mix =
        "mix: [{share: 75%, input_tokens: 400, output_tokens: 100}, {share: 0.25, input_tokens: 4400, output_tokens: 100}]";
    assertThat(plan(HEAD.replace("input_tokens: 400, output_tokens: 100", mix), "notes[1]"))
        .singleElement()
        .asString()
        .contains(
            "measured on 400 tokens in and 100 out, where the plan has 1400 and 100",
            "nearest measured workload is that of totals (1502 in, 100 out)");
    assertThat(plan(HEAD.replace("slo:", "timeout_s: 0.01, slo:"), "reason"))
        .containsExactly("no measured point meets the SLO");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      peak: 40000 | peak: 40 000
      peak: 40000 | peak: 4e4
      peak: 40000 | peak: "40,000.0"
      25%         | 0.25
      25%         | 25 %
      2.50        | "2,50"
      USD         | usd
      ttft_ms     | slo_ttft_ms
      """)
  void otherSpellingsReadAlike(String clean, String other) throws IOException {
    assertThat(PlanFile.read(file(HEAD.replace(clean, other)), name -> name))
        .isEqualTo(PlanFile.read(file(HEAD), name -> name));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      25%                          | 25              | demand: growth is '25'; it must be written with a percent sign
      20%                          | 100%            | from 0% to 99%
      peak: 40000                  | peak: "40,000"  | thousands or a fraction
      peak: 40000                  | peak: 4000      | mean is above peak
      2.50                         | $2.50           | without a unit or a currency sign
      outage_cost                  | outage          | did you mean outage_cost?
      current: true                | current: no     | exactly one candidate
      accelerator_hour_price: 2.50 | risk: low       | exactly one of accelerator_hour_price, owned
      slo: {ttft_ms: 500}          | timeout_s: 5    | slo is missing
      """)
  void whatIsWrongOrAmbiguousIsRefused(String clean, String other, String reason)
      throws IOException {
    Path file = file(HEAD.replace(clean, other));
    assertThatThrownBy(() -> PlanFile.read(file, name -> name))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("plan.yaml", reason);
  }
}
