package dev.joulebook.warehouse.decisions;

import static dev.joulebook.warehouse.decisions.Measurements.closed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.query.MemoryWarehouse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Data from which it is easy to conclude more than was measured. */
class ConclusionsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();
  private static final String FAST = ",'ttft_p99_ms':100,'tpot_p99_ms':10";
  private static final String SLOW = ",'ttft_p99_ms':900,'tpot_p99_ms':10";

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  @BeforeAll
  static void curves() {
    Measurements runs = new Measurements();
    runs.add("short 1", 0, closed(8) + ",'engine':'1'", 1000, ",'input_tokens':100000");
    runs.add("short 2", 0, closed(8) + ",'engine':'2'", 1360, ",'input_tokens':100000");
    runs.add("long 1", 0, closed(8) + ",'engine':'1'", 500, ",'input_tokens':4000000");
    runs.add("long 2", 0, closed(8) + ",'engine':'2'", 345, ",'input_tokens':4000000");
    for (String curve : new String[] {"old", "new", "rerun"}) {
      runs.add(
          curve,
          0,
          closed(8) + (curve.equals("rerun") ? ",'config':'a'" : ""),
          curve.equals("new") ? 1100 : 1000,
          FAST);
      runs.add(curve, 0, closed(128), 4000, SLOW);
    }
    runs.add("rerun", 0, closed(8) + ",'config':'b'", 1000, FAST);
    runs.add("open", 0, ",'load':'open','rate_per_s':8", 790, "");
    runs.add("open", 0, ",'load':'open','rate_per_s':16", 990, "");
    runs.storeIn(WAREHOUSE);
    for (int good : new int[] {0, 10}) {
      WAREHOUSE.addTotals(
          "lossy" + good,
          "'curve':'lossy','currency':'USD','fixed_cost':1",
          "'duration_s':10,'attempts':10,'ok_requests':%d,'output_tokens':%d"
              .formatted(good, good * 100_000));
    }
  }

  @Test
  void eachWorkloadHasItsOwnRow() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT workload, round(change_pct), verdict FROM compare_scorecard({engine: '1'}, {engine: '2'}) WHERE dimension = 'peak throughput'"))
        .containsExactly(
            "100 tokens in, 100 out | 36.0 | leads", "4000 tokens in, 100 out | -31.0 | trails");
  }

  private static String goodput(String candidate) {
    return String.join(
        "\n",
        WAREHOUSE.lines(
            "SELECT round(a), round(b), verdict, note_code, note FROM compare_scorecard('old', '%s', slo := {ttft_ms: 500}) WHERE dimension = 'goodput within the SLO'"
                .formatted(candidate)));
  }

  @Test
  void goodputIsNoClaimWhereARerunTookTheOnlyGoodLoadAway() {
    assertThat(goodput("rerun"))
        .startsWith("null | null | no claim | BEST_POINT_LEFT_OUT")
        .contains("concurrency 8", "narrow the choice");
  }

  @Test
  void loadsThatAreTooFarApartCannotSeparateTwoSystems() {
    assertThat(goodput("new"))
        .startsWith("990.0 | 1089.0 | leads | GRID_TOO_COARSE")
        .endsWith("A may do better between concurrency 8 and concurrency 128");
    assertThat(
            WAREHOUSE.lines(
                "SELECT curve, note_code FROM curve_winners(['old', 'new'], slo := {ttft_ms: 500})"))
        .containsExactly("new | GRID_TOO_COARSE");
  }

  @Test
  void anOpenLoopThatFellBehindNeverWinsAndASingleRunIsMarked() {
    assertThat(WAREHOUSE.lines("SELECT title, point, unrepeated, note FROM curve_winners('open')"))
        .containsExactly("fastest | 8/s | true | null");
  }

  @Test
  void aRangeThatWouldLeaveOutItsOwnMeanHasNoUpperEnd() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT COLUMNS('^cost_per_million_useful_tokens_') FROM curves WHERE curve = 'lossy'"))
        .containsExactly("2.0 | 1.0 | null | null");
  }

  @Test
  void twoLimitsThatEachHoldAtP99DoNotShowAnAttainmentOf98Percent() {
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT meets_slo, attainment_mean, useful_tokens_per_s_mean
                FROM curve_points({curve: 'old', concurrency: 8}, slo := {ttft_ms: 500, tpot_ms: 20})
                """))
        .containsExactly("true | null | 980.0");
  }
}
