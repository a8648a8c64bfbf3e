package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class CompareTest {
  private static List<String> scorecard(String sides) throws IOException {
    return Sweeps.sql(
        "SELECT dimension, verdict, round(change_pct, 1), unrepeated, if(verdict = 'no claim', note, NULL) FROM compare_scorecard("
            + sides
            + ")");
  }

  @Test
  void aDifferenceWithinRunToRunVariationIsInconclusive() throws IOException {
    // 3% apart, where the difference is good to 4.6%. The engines, 1.1 and 1.10, are different
    // texts.
    assertThat(scorecard("{engine: 'v 1.1'}, {engine: 'v 1.10'}"))
        .contains(
            "peak throughput,inconclusive,3.0,false,",
            "least cost,inconclusive,-2.9,false,",
            "frontier,inconclusive,,false,",
            "TTFT p99,no claim,,,too few requests for this tail")
        .noneMatch(row -> row.contains("leads") || row.contains("trails"));
  }

  @Test
  void singleRunsAreMarkedAndEnergyWithinItsBoundsIsInconclusive() throws IOException {
    // 105 against 100 tokens/s at one power is beyond a wall meter's 1% on each side.
    assertThat(scorecard("{curve: 'once'}, {curve: 'repeated', config: 'b'}"))
        .contains(
            "peak throughput,leads,5.0,true,",
            "least energy,leads,-4.8,true,",
            "single-stream prefill,leads,5.0,true,",
            "single-stream decode,leads,5.0,true,");
    // 2.6% more energy is within a GPU meter's 5%.
    assertThat(scorecard("{curve: 'bend', concurrency: 8}, 'bend again'"))
        .contains("peak throughput,trails,-2.5,true,", "least energy,inconclusive,2.6,true,");
  }

  @Test
  void theGateCatchesARegressionAtOneLoadThatTheMeanHides() throws IOException {
    Product.Outcome gated =
        Sweeps.product()
            .attempt("compare", "--by", "engine", "v 1.1", "v 2", "--fail-on-regression", "10%");
    assertThat(gated.status()).isEqualTo(3);
    assertThat(gated.out())
        .containsPattern("(?s)Differences in contract.*engine +v 1.1 +v 2.*Scorecard")
        // Concurrency 64 has no match, so the peak is that of 8.
        .containsPattern("peak throughput +output tokens/s +800 +1,600 +\\+100.0% +leads")
        .containsPattern(
            "throughput at equal load .* \\+26.5% +trails +fail +leads at 1, trails at 1 of 2")
        .containsPattern("B +concurrency 64 +the other side lacks this load")
        .contains("software only", "The gate fails: ");
  }

  @Test
  void aPullRequestReadsTheVerdictFirstAndEachMetricHasItsThreshold() throws IOException {
    assertThat(
            Sweeps.product()
                .run(
                    "compare",
                    "v1",
                    "v2",
                    "--metric",
                    "throughput=30,ttft_p50=40",
                    "--format",
                    "markdown")
                .out())
        .startsWith("**The gate passes: B is within its thresholds, in 4 comparisons.**");
  }

  @Test
  void tooLittleEvidenceExitsWith3AndSaysHowMuchMoreItTakes() throws IOException {
    Product.Outcome gated =
        Sweeps.product()
            .attempt("compare", "v1", "v1 again", "--metric", "throughput=0", "--format", "csv");
    assertThat(gated.status()).isEqualTo(3);
    assertThat(gated.err())
        .startsWith("The gate is inconclusive")
        .contains("About 4 repetitions a side");
  }

  @Test
  void historyNamesTheRunAndWhatChangedWithIt() throws IOException {
    assertThat(Sweeps.product().run("history", "nightly").out())
        .containsPattern(
            "concurrency 4 +nightly4 .* wh_per_successful_task +1 +2 +Wh at wall +\\+100.0% +worse +3 +engine: n 1.0 -> n 1.1")
        .contains("Found 1 change.");
  }

  @Test
  void whatDiffersInContractSpoilsOnlyItsOwnRows() throws IOException {
    assertThat(scorecard("'v1', 'elsewhere'"))
        .contains(
            "peak throughput,leads,100.0,true,",
            "peak throughput per accelerator,inconclusive,0.0,true,",
            "peak goodput,no claim,,,the limits for success differ; give one SLO",
            "energy at equal load,no claim,,,the boundaries differ (wall against module)");
    assertThat(scorecard("'v1', 'elsewhere', slo := {ttft_ms: 900}"))
        .contains(
            "peak goodput,leads,100.0,true,",
            "least cost,no claim,,,the currencies differ (USD against EUR)");
    assertThat(
            Sweeps.sql(
                "SELECT DISTINCT gain FROM compare_points('v1', 'elsewhere') WHERE pair = 1"))
        .containsExactly("hardware and software");
  }

  @Test
  void energyThatIncludesAnotherRunsWorkIsNoClaim() throws IOException {
    assertThat(scorecard("'v1', 'crowded'"))
        .contains("least energy,no claim,,,another run used the same meter at the same time");
  }

  @Test
  void differentLoadModelsAreNeverComparedAndFailAGate() throws IOException {
    Product.Outcome gated =
        Sweeps.product().attempt("compare", "tail", "overload", "--fail-on-regression", 50);
    assertThat(gated.status()).isEqualTo(3);
    assertThat(gated.out())
        .contains("the load models differ", "nothing was compared")
        .doesNotContain("parity");
  }

  @Test
  void aPointThatTwoOthersMatchEquallyIsNotCompared() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT DISTINCT left_out FROM compare_points('repeated', {curve: 'bend', concurrency: 1})"))
        .singleElement()
        .asString()
        .contains("narrow the choice");
  }

  @Test
  void stallsCountOnlyDuringALongPrefillAndCacheBenefitIsColdOverWarm() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT round(a, 6), round(b, 6), verdict FROM compare_scorecard('stall 200', 'stall 50') WHERE dimension SIMILAR TO '(decode stall|prefix).*'"))
        .containsExactly("200.0,120.0,leads", "2.0,8.0,leads");
  }
}
