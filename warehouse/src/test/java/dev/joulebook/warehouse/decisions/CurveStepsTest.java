package dev.joulebook.warehouse.decisions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.warehouse.query.MemoryWarehouse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The steps of curves.sql, judging.sql and winners.sql. */
class CurveStepsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  private static void point(String run, String curve, int concurrency, int tokens, String more) {
    WAREHOUSE.addTotals(
        run,
        "'curve':'%s','load':'closed','concurrency':%d".formatted(curve, concurrency),
        "'duration_s':100,'attempts':1000,'ok_requests':1000,'output_tokens':" + tokens + more);
  }

  @Test
  void aPoolTakesTheCommonestBoundaryThenTheWidestAndNeverTheFacilityUnasked() {
    WAREHOUSE.given(
        "pools",
        """
        SELECT pool, [{boundary: one} FOR one IN held] AS energy FROM (VALUES
          ('common', ['gpu', 'wall']), ('common', ['gpu']), ('tied', ['gpu', 'wall', 'facility']),
          ('cpu', ['cpu']), ('cpu', ['cpu']), ('cpu', ['module'])) AS runs_of(pool, held)
        """);
    assertThat(WAREHOUSE.lines("FROM _pool_boundaries('pools', NULL)"))
        .containsExactlyInAnyOrder("common | gpu", "tied | wall", "cpu | module");
    assertThat(WAREHOUSE.lines("FROM _pool_boundaries('pools', 'facility')"))
        .containsExactly("tied | facility");
  }

  @Test
  void repetitionsGiveAMeanAndAnIntervalUnlessTheirLengthsDiffer() {
    point("a1", "repeated", 1, 9_000, "");
    point("a2", "repeated", 1, 11_000, "");
    point("a3", "repeated", 2, 10_000, "");
    point("a4", "repeated", 2, 20_000, "");
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT point, repetitions, output_tokens_per_s_mean, round(output_tokens_per_s_ci95, 2), comparable
                FROM curves WHERE curve = 'repeated' ORDER BY point
                """))
        .containsExactly(
            "concurrency 1 | 2 | 100.0 | 127.06 | true",
            "concurrency 2 | 2 | 150.0 | 635.3 | false");
  }

  @Test
  void aSpreadLeavesOutWhatIsUnknownAndHasNoUpperEndWhereSomethingBoughtNothing() {
    // By figure: plain, one repetition unknown; a ratio; 3 spent for 0; too large to square;
    // unknown.
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT unnest([round(x, 2) FOR x IN _spreads([
                  {amounts: [9, 10, 4, 1e200, NULL]::DOUBLE[], per: [1, 1, 2, 1, 1]::DOUBLE[]},
                  {amounts: [11, 60, 3, 1, NULL]::DOUBLE[], per: [1, 3, 0, 1, 1]::DOUBLE[]},
                  {amounts: [NULL, 7, 8, 1, NULL]::DOUBLE[], per: [1, NULL, 2, 1, 1]::DOUBLE[]}])])::VARCHAR
                """))
        .map(line -> line.replaceFirst("^3\\.3+\\d*e\\+199$", "a third"))
        .containsExactly(
            "10.0", "9.0", "11.0", "12.71", "17.5", "10.0", "20.0", "63.53", "3.75", "2.0", "null",
            "null", "a third", "1.0", "1e+200", "null", "null", "null", "null", "null");
  }

  @Test
  void aCurveThatFlattensHasAKneeAndThenSaturates() {
    point("b1", "bend", 1, 10_000, "");
    point("b2", "bend", 4, 38_000, "");
    point("b3", "bend", 16, 40_000, "");
    point("b4", "bend", 32, 39_000, "");
    assertThat(
            WAREHOUSE.lines(
                "SELECT concurrency, on_frontier, knee, saturated FROM curve_points('bend')"))
        .containsExactly(
            "1 | true | false | false",
            "4 | true | true | false",
            "16 | true | false | true",
            "32 | false | false | true");
  }

  @Test
  void totalsAreJudgedOnlyOnAPercentileAsStrictAsTheAttainment() {
    point("c1", "totals", 1, 10_000, ",'ttft_p99_ms':100");
    point("c2", "totals", 2, 10_000, ",'ttft_p95_ms':100");
    point("c3", "totals", 3, 10_000, ",'ttft_p99_ms':101");
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT meets_slo, judged_on_code, judged_on, useful_tokens_per_s_mean
                FROM curve_points('totals', slo := {ttft_ms: 100})
                """))
        .containsExactly(
            "true | REPORTED_PERCENTILE | reported p99 | 99.0",
            "null | REPORTED_PERCENTILES | reported percentiles | null",
            "false | REPORTED_PERCENTILES | reported percentiles | null");
  }

  @Test
  void aMistypedLimitIsAnError() {
    assertThatThrownBy(() -> WAREHOUSE.query("FROM _limits({ttft: 5})"))
        .hasMessageContaining("write slo as");
  }

  @Test
  void overlappingBoundsTieUnlessOneMeterErrsAlikeAtBoth() {
    WAREHOUSE.given(
        "entries",
        """
        SELECT *, 3 AS place, 1 AS sign, 'c' AS curve, NULL::DOUBLE AS ci95, 1 AS repetitions,
          0.95::DOUBLE AS energy_low_factor, 1.05::DOUBLE AS energy_high_factor, 0.05::DOUBLE AS meter_tolerance
        FROM (VALUES ('best', 100, 'm'), ('within 1%', 101, 'm'), ('same meter', 104, 'm'),
          ('other meter', 105, 'n'), ('far', 120, 'n')) AS given(point, value, meter)
        """);
    assertThat(WAREHOUSE.lines("SELECT point FROM _race_leaders('entries') ORDER BY rank"))
        .containsExactly("best", "within 1%", "other meter");
  }
}
