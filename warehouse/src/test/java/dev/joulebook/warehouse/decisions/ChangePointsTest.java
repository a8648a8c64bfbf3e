package dev.joulebook.warehouse.decisions;

import static dev.joulebook.warehouse.decisions.Measurements.DAY_S;
import static dev.joulebook.warehouse.decisions.Measurements.closed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.query.MemoryWarehouse;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** history.sql, on thirty nights of 1% noise. */
class ChangePointsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  @BeforeAll
  static void nights() {
    Random random = new Random(1);
    Measurements runs = new Measurements();
    for (int night = 0; night < 30; night++) {
      long at = night * DAY_S;
      double luck = 1000 + 10 * random.nextGaussian();
      runs.add("flat", at, closed(8), luck, "");
      runs.add("outliers", at, closed(8), luck * (night % 29 == 0 || night == 12 ? 0.5 : 1), "");
      boolean upgraded = night >= 10 && night < 20;
      runs.add(
          "rollback",
          at,
          closed(8)
              + ",'seed':%d,'engine':'e %s'"
                  .formatted(night, upgraded ? "2','precision':'fp8" : "1"),
          luck * (upgraded ? 0.9 : 1),
          "");
      runs.add("recent", at, closed(8), 1000, ",'ttft_p99_ms':" + luck * (night >= 28 ? 1.1 : 1));
      for (int turn = 0; turn < 2; turn++) {
        runs.add(
            "sweep",
            at + turn * 60L,
            closed(8) + ",'config':'a'",
            luck * (night == 5 ? 0.5 : 1),
            "");
        runs.add(
            "sweep",
            at + 600 + turn * 60L,
            closed(8) + ",'config':'b'",
            luck * (night < 15 ? 2 : 3),
            "");
      }
    }
    runs.storeIn(WAREHOUSE);
    WAREHOUSE.given("found", "FROM change_points");
  }

  private static List<String> changes(String curve, String more) {
    return WAREHOUSE.lines(
        "SELECT run, name, worse, " + more + " FROM found WHERE curve = ? ORDER BY ran_at", curve);
  }

  @Test
  void noiseAndSingleOutliersAreNoChange() {
    assertThat(changes("flat", "change_pct")).isEmpty();
    assertThat(changes("outliers", "change_pct")).isEmpty();
  }

  @Test
  void twoShiftsAreFoundWithWhatChangedInTheContract() {
    assertThat(
            changes(
                "rollback", "round(level_before, -2), round(level_after, -2), contract_changes"))
        .containsExactly(
            "rollback-10 | output_tokens_per_s | true | 1000.0 | 900.0 | engine: e 1 -> e 2; precision: (not set) -> fp8",
            "rollback-20 | output_tokens_per_s | false | 900.0 | 1000.0 | engine: e 2 -> e 1; precision: fp8 -> (not set)");
  }

  @Test
  void aShiftShowsOnItsSecondNight() {
    assertThat(changes("recent", "runs_after"))
        .containsExactly("recent-28 | ttft_p99_ms | true | 2");
  }

  @Test
  void settingsThatTakeTurnsAreApartAndOneBadNightOfRepetitionsIsNoChange() {
    assertThat(changes("sweep", "point"))
        .containsExactly("sweep-61 | output_tokens_per_s | false | concurrency 8, config b");
  }

  @Test
  void keysInsideAMapAreComparedOneByOne() {
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT unnest(_contract_changes(one, other), recursive := true)
                FROM (SELECT _entries('{"params": {"tp": "2", "a.b": "x"}, "seed": 1}') AS one,
                  _entries('{"params": {"tp": "4", "a.b": "x"}, "seed": 2}') AS other)
                """))
        .containsExactly("params.tp | 2 | 4");
  }
}
