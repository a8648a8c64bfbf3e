package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("system")
class CurveTest {
  @Test
  void repetitionsKeepTheirSpreadAndRatiosDivideSums() throws IOException {
    assertThat(
            Sweeps.sql(
                """
        SELECT config, repetitions, round(COLUMNS('^output_tokens_per_s_'), 2), round(wh_per_successful_task_mean, 5)
        FROM curves WHERE curve = 'repeated' ORDER BY config"""))
        // 4.303 x 10 / sqrt(3), and 360 W x (10 + 8.333 + 9.091) s over 30 tasks.
        .containsExactly("a,3,110.0,100.0,120.0,24.84,0.09141", "b,1,105.0,105.0,105.0,,0.09524");
    assertThat(Sweeps.product().run("curve", "repeated").out())
        .containsPattern("config a +tokens/s +3 +110 +100 to 120 +110 ± 24.84")
        .contains("config a and config b tie as fastest");
  }

  @Test
  void twoRepetitionsEachAreEnoughToPartFiguresThatLieFarApart() throws IOException {
    // 40 and 42 against 134 and 156: the second mean's own interval, 145 ± 140, holds the first.
    assertThat(
            Sweeps.sql(
                "SELECT _alike(41, _margin(12.706, 2), unnest([145, 85]), _margin(11 * 12.706, 2))"))
        .containsExactly("false", "true");
  }

  @Test
  void repetitionsNeverMixCurrenciesOrBoundaries() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT repetitions, cost_per_million_useful_tokens_mean, boundary, metered_repetitions, round(watts_mean) FROM curves WHERE curve = 'two currencies'"))
        .containsExactly("2,,wall,1,360.0");
  }

  @Test
  void theDefaultCurveJoinsIdentityOrElseKeepsToItsFolder() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT runs.curve, count(*) FROM runs JOIN operating_points USING (run, curve) WHERE engine LIKE 'default%' GROUP BY ALL ORDER BY ALL"))
        .containsExactly(
            "s / m / fp8 / default 1 / d / closed,2", "s / m / fp8 / default 2 / d / closed,1");
    assertThat(
            Sweeps.sql(
                "SELECT _sweep_folder(unnest(['/a/b/load.csv', '/a/b/c8/profile_export.jsonl', '/a/b/c8/performance/result_summary.json']))"))
        .containsOnly("/a/b");
    assertThat(Sweeps.product().run("curve", "FP8 2").out())
        .startsWith("G1 · m, along load\nIn common: default 2, fp8, s, closed loop, d.");
  }

  @Test
  void marksTheFrontierTheKneeAndSaturation() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT concurrency, on_frontier, knee, saturated FROM curves WHERE curve = 'bend' ORDER BY ALL"))
        .containsExactly(
            "1,false,false,false",
            "2,true,false,false",
            "4,true,true,false",
            "8,true,false,true",
            "16,false,false,true");
  }

  @Test
  void marksAGrowingQueueAndAGrowingTail() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT runs[1], steady, saturated, tail_climbs FROM curve_points(['overload', 'tail'])"))
        .containsExactly(
            "overload,false,true,", "tail1,true,false,", "tail2,true,true,\"tpot, e2e\"");
  }

  @Test
  void judgingAgainGivesWhatSettlingGivesUnderThoseLimits() throws IOException {
    String figures =
        "SELECT config, meets_slo, round(COLUMNS('^(attainment|successful_tasks_per_s|useful_tokens_per_s|cost_per_successful_task)_mean'), 9) FROM ";
    List<String> settled = Sweeps.sql(figures + "curve_points('bound')");
    assertThat(settled)
        .hasSize(24)
        .anyMatch(row -> row.contains("true"))
        .anyMatch(row -> row.contains("false"));
    assertThat(
            Sweeps.sql(
                figures
                    + "curve_points('free', slo := {"
                    + Sweeps.LIMITS.replace("slo_", "")
                    + "})"))
        .isEqualTo(settled);
    assertThat(Sweeps.sql(figures + "curve_points('bound', slo := {attainment: 0.99})"))
        .isEqualTo(Sweeps.sql(figures + "curve_points('free')"))
        .isNotEqualTo(settled);
  }

  @Test
  void totalsAreJudgedOnlyOnAPercentileThatIsStrictEnough() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT concurrency, meets_slo, judged_on, useful_tokens_per_s_mean FROM curve_points('totals', slo := {ttft_ms: 100})"))
        .containsExactly(
            "1,true,reported p99,990.0",
            "2,,reported percentiles,",
            "4,false,reported percentiles,",
            "8,,reported percentiles,");
  }

  @Test
  void winnersAreMeasuredPointsWithinTheSloAndAWhatIfIsLabelled() throws IOException {
    // Per-user speeds are 100, 100, 95, 50 and 24; joules per token 1.5, 1, 0.79, 1.25 and 2.3.
    assertThat(
            Sweeps.product()
                .run("curve", "bend", "--slo", "tokens_per_s_per_user=99", "--host-watts", 300)
                .out())
        .contains(
            "concurrency 2 is fastest: 200 useful tokens/s",
            "concurrency 2 is cheapest: 5 USD",
            "concurrency 2 is most frugal at gpu: 0.02778 Wh",
            "(what-if) at gpu + 300 W assumed for the host: 0.06944",
            "favours faster points");
    assertThat(Sweeps.sql("FROM curve_winners('bend', slo := {ttft_ms: 1})")).isEmpty();
  }

  @Test
  void theReportShowsTheWhatIfToo(@TempDir Path folder) throws IOException {
    Path page = folder.resolve("report.html");
    Sweeps.product()
        .run(
            "report",
            "--curve",
            "bend",
            "--slo",
            "tokens_per_s_per_user=99",
            "--host-watts",
            300,
            "--out",
            page);
    assertThat(Files.readString(page))
        .containsSubsequence("What-if", "0.0694", "300 W assumed for the host");
  }

  @Test
  void nothingIsConcludedFromRepetitionsThatDidDifferentWork() throws IOException {
    assertThat(
            Sweeps.sql(
                "SELECT concurrency, repetitions, mixed_lengths, on_frontier FROM curves WHERE curve = 'lengths' ORDER BY ALL"))
        .containsExactly("1,1,false,true", "2,2,true,");
    assertThat(Sweeps.product().run("curve", "lengths").out())
        .contains("mixed lengths", "concurrency 1 is fastest", "--set workload=");
    assertThat(
            Sweeps.sql(
                "SELECT side, concurrency, left_out FROM compare_points('lengths', 'totals') WHERE concurrency <= 2 AND side = 'A'"))
        .containsExactly("A,1,", "A,2,its repetitions differ in token lengths");
  }

  @Test
  void theReportMarksMixedLengthsEvenWhereNoOtherPointIsLeft(@TempDir Path folder)
      throws IOException {
    Path page = folder.resolve("report.html");
    Sweeps.product().run("report", "--curve", "lengths", "--where", "concurrency=2", "--out", page);
    assertThat(Files.readString(page)).contains("No point can be named best", "mixed lengths");
  }

  @Test
  void aPointThatSharedItsMeterIsNeverTheMostFrugal() throws IOException {
    assertThat(Sweeps.sql("SELECT title FROM curve_winners('crowded')"))
        .containsExactly("fastest", "cheapest");
  }

  @Test
  void perUserSpeedIsChosenByName() throws IOException {
    // 99 tokens in four fifths of the answer's time: 124, 248, 470, 495 and 483 a second.
    assertThat(
            Sweeps.sql(
                "SELECT concurrency FROM curve_points('bend', speed := 'tpot-p90', slo := {tokens_per_s_per_user: 480}) WHERE meets_slo"))
        .containsExactly("8", "16");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      curve bent                          | did you mean 'bend'?
      curve stall                         | several curves
      curve bend --slo ttft=5             | did you mean ttft_ms?
      curve bend --slo ttft_ms=-1         | above 0
      curve bend --slo attainment=99      | a fraction
      curve bend --speed fast             | system, tpot-p50 or tpot-p90
      curve bend --where concurrency=3    | concurrency is one of
      curve bend --boundary wall          | they have gpu
      curve bend --by power_cap_watts     | none of these runs has power_cap_watts
      curve repeated --host-watts 100     | this is at wall
      compare v1 v2 --metric thruput=5    | did you mean throughput?
      compare v1 v2 --metric ttft_p95     | has no threshold
      compare bend bend                   | on both sides
      compare --published v1 v2           | round is one of: v9
      check good --rules endpoints-2      | endpoints-0.7, endpoints-1.0
      """)
  void badInputIsRefusedInOneLine(String command, String reason) throws IOException {
    Product.Outcome refusal = Sweeps.product().attempt((Object[]) command.split(" ", -1));
    assertThat(refusal.status()).isEqualTo(2);
    assertThat(refusal.err()).hasLineCount(1).contains(reason);
  }
}
