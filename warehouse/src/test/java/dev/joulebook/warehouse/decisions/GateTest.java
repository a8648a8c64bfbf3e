package dev.joulebook.warehouse.decisions;

import static dev.joulebook.warehouse.decisions.Measurements.DAY_S;
import static dev.joulebook.warehouse.decisions.Measurements.closed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.query.MemoryWarehouse;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** gate.sql and statistics.sql. The expected bounds were computed with SciPy. */
class GateTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  @BeforeAll
  static void curves() {
    Measurements runs = new Measurements();
    for (int load = 1; load <= 5; load++) {
      runs.repeat("base", load, 990, 1000, 1010);
    }
    runs.repeat("next", 1, 975, 980, 991);
    runs.repeat("next", 2, 375, 650);
    runs.repeat("next", 3, 890, 900, 905);
    runs.repeat("next", 4, 995);
    for (int night = 0; night < 12; night++) {
      // The level halves once, which is no noise.
      runs.add(
          "nightly", night * DAY_S, closed(1), (night < 4 ? 2 : 1) * (1000 + 10 * (night % 2)), "");
    }
    runs.repeat("nightly", 2, 1000);
    runs.repeat("tonight", 1, 1000);
    runs.repeat("tonight", 2, 1000);
    runs.storeIn(WAREHOUSE);
  }

  @ParameterizedTest
  @CsvSource({
    "0.05,1,6.314",
    "0.05,4,2.132",
    "0.025,2,4.303",
    "0.001,4,7.173",
    "0.0005,30,3.646",
    "0.05,1000,1.646"
  })
  void studentsDistributionAgreesWithThePrintedTable(double chance, double freedom, double t) {
    Fields found =
        WAREHOUSE
            .query(
                "SELECT _t_beyond(p, f) AS t, _t_tail(x, f) AS p FROM (SELECT ?::DOUBLE AS p, ?::DOUBLE AS f, ?::DOUBLE AS x)",
                chance,
                freedom,
                t)
            .named()
            .get(0);
    assertThat(found.number("t")).isCloseTo(t, within(0.001));
    assertThat(found.number("p")).isCloseTo(chance, within(chance / 500));
  }

  @Test
  void itPassesAndFailsOnlyOnEvidenceAndAMissingPointFails() {
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT point, gate_verdict, verdict, round(least_loss_pct, 1), round(most_loss_pct, 1),
                  repetitions_needed, note_code
                FROM compare_gate('base', 'next', gate := {output_tokens_per_s: 5})
                """))
        .containsExactly(
            "concurrency 5 | fail | trails | null | null | null | NO_SUCH_LOAD",
            "concurrency 1 | pass | parity | -0.7 | 3.3 | null | null",
            "concurrency 2 | inconclusive | inconclusive | -298.1 | 135.2 | 4 | null",
            "concurrency 3 | fail | trails | 7.7 | 11.7 | null | null",
            "concurrency 4 | pass | parity | -6.6 | 3.8 | null | NOISE_FROM_OTHER_SIDE");
  }

  @Test
  void theScorecardUsesTheSameWords() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT dimension, verdict, gate_verdict, note FROM compare_scorecard('base', 'next', gate := 5) WHERE gate_verdict IS NOT NULL"))
        .containsExactly(
            "points of the baseline | trails | fail | 1 could not be compared",
            "throughput at equal load | trails | fail | parity at 2, inconclusive at 1, trails at 1 of 4",
            "success rate | parity | pass | parity at 4 of 4");
  }

  @Test
  void singleRunsTakeTheirNoiseFromTheBaselinesHistoryOrCannotPass() {
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT gate_verdict, repetitions_needed, note
                FROM compare_gate({run: ['nightly-11', 'nightly-12']}, 'tonight', gate := {output_tokens_per_s: 5})
                """))
        .containsExactly(
            "pass | null | assumes 0.70% noise, as in 12 runs of the baseline's history",
            "inconclusive | 3 | the noise is unknown");
  }

  /** A trial is a whole gate: throughput, TTFT and TPOT at four loads, three times a side. */
  @Test
  void atOnePercentNoiseAnUnchangedServerPassesAndATenPercentLossDoesNot() {
    WAREHOUSE.given(
        "draws",
        """
        SELECT *, 1 + 0.01 * sqrt(-2 * ln((md5_number_lower(seed || 'u') + 0.5) / 2 ** 64))
          * cos(2 * pi() * md5_number_lower(seed || 'v') / 2 ** 64) AS luck
        FROM (SELECT *, concat_ws(' ', trial, pair, place, side, turn) AS seed
          FROM range(500) AS a(trial), range(4) AS b(pair), unnest([3, 10, 14]) AS c(place), range(2) AS d(side),
            range(3) AS e(turn))
        """);
    // The loss is in the throughput at one load alone, where it is hardest to see.
    WAREHOUSE.given(
        "trials",
        """
        WITH sides AS (
          SELECT trial, pair, place, side, loss, avg(value) AS mean, _ci95(value) AS ci95
          FROM (SELECT *, luck * if(side = 1 AND place = 3 AND pair = 0, 1 - loss / 100, 1) AS value
            FROM draws, unnest([0, 10]) AS losses(loss))
          GROUP BY ALL)
        SELECT trial, loss, better, x.mean AS a, y.mean AS b, x.ci95 AS a_ci95, y.ci95 AS b_ci95, 3 AS a_runs,
          3 AS b_runs, NULL::DOUBLE AS past_noise, 0 AS past_runs, 0.0::DOUBLE AS past_freedom, NULL AS refusal,
          0 AS slack_pct, 5 AS threshold_pct, 12 AS comparisons
        FROM sides AS x JOIN sides AS y USING (trial, pair, place, loss) JOIN _dimensions USING (place)
        WHERE x.side = 0 AND y.side = 1
        """);
    List<Fields> shares =
        WAREHOUSE
            .query(
                """
                WITH noisy AS (FROM _with_noise('trials'))
                SELECT avg((worst = 'pass')::INTEGER) AS passed, avg((worst = 'fail')::INTEGER) AS failed
                FROM (SELECT loss, min(outcome) AS worst FROM _weighed('noisy') GROUP BY loss, trial)
                GROUP BY loss ORDER BY loss
                """)
            .named();
    assertThat(shares.get(0).number("passed")).isGreaterThanOrEqualTo(0.95);
    assertThat(shares.get(0).number("failed")).isZero();
    assertThat(shares.get(1).number("passed")).isLessThan(0.01);
    assertThat(shares.get(1).number("failed")).isGreaterThan(0.5);
  }
}
