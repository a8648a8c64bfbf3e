package dev.joulebook.warehouse.decisions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.query.MemoryWarehouse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The steps of comparing.sql, contests.sql and scorecard.sql. */
class CompareStepsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  private static void point(String curve, int concurrency, int seconds, int tokens, String more) {
    WAREHOUSE.addTotals(
        curve + concurrency,
        "'curve':'%s','load':'closed','concurrency':%d,'accelerator':'H100','accelerators':1%s"
            .formatted(curve, concurrency, more),
        "'duration_s':%d,'attempts':50,'ok_requests':50,'output_tokens':%d,'ttft_p99_ms':9"
            .formatted(seconds, tokens));
  }

  @BeforeAll
  static void curves() {
    point("old", 1, 100, 10_000, "");
    point("old", 2, 100, 10_000, "");
    point("old", 4, 100, 10_000, "");
    point("new", 1, 80, 10_000, ",'engine':'new'");
    point("new", 2, 100, 13_000, ",'engine':'new'");
  }

  @Test
  void onlyPointsOfOneLoadAndLengthPair() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT side, concurrency, pair, gain_code, left_out_code FROM compare_points('old', 'new')"))
        .containsExactly(
            "A | 1 | 1 | SOFTWARE_ONLY | null",
            "B | 1 | 1 | SOFTWARE_ONLY | null",
            "A | 2 | null | null | TOKEN_LENGTHS_DIFFER",
            "A | 4 | null | null | NO_SUCH_LOAD",
            "B | 2 | null | null | TOKEN_LENGTHS_DIFFER");
  }

  @Test
  void theScorecardClaimsOnlyWhatWasMeasuredOftenEnough() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT dimension, verdict, change_pct, note_code, note FROM compare_scorecard('old', 'new')"))
        .contains(
            "peak throughput | leads | 25.0 | AT_ONE_POINT | at concurrency 1",
            "success rate | inconclusive | 0.0 | AT_ONE_POINT | at concurrency 1",
            "TTFT p99 | no claim | null | TOO_FEW_FOR_TAIL | too few requests for this tail",
            "least cost | no claim | null | NEEDS_PRICES | needs prices and useful tokens");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          36 | 'USD' AS currency                      | null
          36 | 'EUR' AS currency                      | UNLIKE_CURRENCIES
          36 | 'gpu' AS priced_boundary               | ELECTRICITY_BOUNDARIES_DIFFER
          36 | true AS electricity_only               | ONE_PRICES_ONLY_ELECTRICITY
          36 | false AS meets_slo                     | ONLY_ONE_MEETS_SLO
          35 | 'gpu' AS boundary                      | UNLIKE_BOUNDARIES
          35 | true AS shared_meter                   | ANOTHER_RUN_ON_METER
          35 | 'ttft_ms=1' AS limits                  | UNLIKE_LIMITS
          35 | 'tpot_ms=2, ttft_ms=1' AS limits       | null
          34 | 'ttft_ms=1' AS limits                  | null
          34 | NULL AS value                          | NEEDS_ENERGY
          """)
  void unlikeFiguresAreNotCompared(int place, String difference, String refusal) {
    WAREHOUSE.given(
        "contestants",
        """
        WITH a AS (
          SELECT *, 'A' AS side, 1 AS contest, 1 AS pair, 'c' AS curve, 'p' AS point, 2 AS value, 0.1 AS ci95,
            3 AS repetitions, false AS thin, 1 AS energy_low_factor, 1 AS energy_high_factor, 'wall' AS boundary,
            ['wall'] AS boundaries, 'ttft_ms=1, tpot_ms=2' AS limits, false AS shared_meter, 'USD' AS currency,
            'wall' AS priced_boundary, false AS electricity_only, true AS meets_slo, 'f' AS family, 3 AS counted,
            NULL AS workload_name, 'r' AS first_run, NULL AS meter, 0 AS meter_tolerance,
            NULL::STRUCT(point VARCHAR, why VARCHAR) AS rival
          FROM _dimensions WHERE place = %d)
        FROM a UNION ALL SELECT * REPLACE ('B' AS side, %s) FROM a
        """
            .formatted(place, difference));
    assertThat(WAREHOUSE.lines("SELECT refusal.code FROM _contests('contestants')"))
        .containsExactly(refusal);
  }

  @Test
  void aDifferenceWithinTheMarginsOrOnePercentOfSingleRunsHasNoDirection() {
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT _direction(100, NULL, 101, NULL, false, 1), _direction(100, NULL, 102, NULL, false, 1),
                  _direction(100, 3, 105, 4, false, -1), _direction(100, 3, 106, 4, false, -1),
                  _direction(100, 3, 150, 4, true, -1)
                """))
        .containsExactly("null | leads | null | trails | null");
  }
}
