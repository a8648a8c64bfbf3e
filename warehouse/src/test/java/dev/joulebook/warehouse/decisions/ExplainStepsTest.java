package dev.joulebook.warehouse.decisions;

import static dev.joulebook.warehouse.query.MemoryWarehouse.START;
import static dev.joulebook.warehouse.query.MemoryWarehouse.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import dev.joulebook.warehouse.query.MemoryWarehouse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ExplainStepsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  private static Event request(
      String id, long sentMs, long ttftMs, long e2eMs, int prompt, Status status) {
    long sent = START + sentMs * Times.MILLISECOND;
    return Request.builder("r", id, sent, sent + e2eMs * Times.MILLISECOND)
        .firstTokenAt(status == Status.EMPTY ? null : sent + ttftMs * Times.MILLISECOND)
        .tokens(prompt, status == Status.EMPTY ? 0 : 11)
        .outcome(status, status == Status.ERROR ? "engine died" : null)
        .build();
  }

  @BeforeAll
  static void store() {
    WAREHOUSE.addRuns(
        Map.of(
            "r",
            List.of(
                event("'type':'run','run':'r','slo_ttft_ms':100,'slo_tpot_ms':50"),
                request("good", 0, 100, 600, 10, Status.OK),
                request("long", 50, 400, 700, 9000, Status.OK),
                request("both", 200, 300, 2300, 10, Status.OK),
                request("empty", 1000, 0, 10, 10, Status.EMPTY),
                request("died", 3000, 5, 10, 10, Status.ERROR))));
    WAREHOUSE.addTotals(
        "t",
        "'load':'closed','concurrency':10",
        "'duration_s':10,'attempts':100,'ok_requests':90,'output_tokens':900,'ttft_p99_ms':800,'tpot_p99_ms':20");
  }

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  @Test
  void aRequestHasItsLatenciesAndWhatItMissed() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT id, ttft_ms, tpot_ms, e2e_ms, missed FROM requests ORDER BY sent_at"))
        .containsExactly(
            "good | 100.0 | 50.0 | 600.0 | null",
            "long | 400.0 | 30.0 | 700.0 | ttft_ms",
            "both | 300.0 | 200.0 | 2300.0 | ttft_ms, tpot_ms",
            "empty | null | null | 10.0 | empty",
            "died | 5.0 | 0.5 | 10.0 | error");
  }

  @Test
  void aRunsMissesAreCountedByItsOwnLimitsOrByOthers() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT reason, requests, attempts, \"limit\", error FROM run_misses(['r'])"))
        .containsExactly(
            "ttft_ms | 2 | 5 | 100.0 | null",
            "empty | 1 | 5 | null | null",
            "error | 1 | 5 | null | engine died",
            "tpot_ms | 1 | 5 | 50.0 | null");
    assertThat(WAREHOUSE.lines("SELECT reason FROM run_misses(['r'], slo := {e2e_ms: 1000})"))
        .containsExactly("e2e_ms", "empty", "error");
    assertThat(WAREHOUSE.lines("FROM run_misses(['r'], slo := {attainment: 0.5})")).isEmpty();
  }

  @Test
  void totalsShowTheirFailuresTailsAndSpeed() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT reason, requests, value FROM run_misses(['t'], slo := {ttft_ms: 500, tpot_ms: 50, tokens_per_s_per_user: 20})"))
        .containsExactly(
            "failed | 10 | null", "tokens_per_s_per_user | null | 9.0", "ttft_ms | null | 800.0");
  }

  @Test
  void theSlowestComeWithWhatElseWasInFlight() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT id, sent_s, in_flight, before_first_token, sent_meanwhile, longest_other_prompt FROM slowest_requests('r', most := 1)"))
        .containsExactly("both | 0.2 | 2 | 1 | 1 | 9000", "long | 0.05 | 1 | 1 | 1 | 10");
  }
}
