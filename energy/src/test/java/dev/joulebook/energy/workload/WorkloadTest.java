package dev.joulebook.energy.workload;

import static dev.joulebook.energy.Scene.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.joulebook.energy.Scene;
import dev.joulebook.energy.common.Percentiles;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.Latency;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.result.TimelineBucket;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkloadTest {
  private static String answer(double firstToken, int tokens) {
    return "'first_token_at':" + at(firstToken) + ",'output_tokens':" + tokens;
  }

  @Test
  void theWindowIncludesFailuresAndLeavesOutWarmUp() {
    OperatingPoint point =
        new Scene("")
            .request("w", -20, 5, "'phase':'warmup','output_tokens':999")
            .request("a", 0, 10, "'output_tokens':100")
            .request("b", 5, 20, "'status':'timeout','output_tokens':7")
            .point();
    assertThat(point.durationS()).isEqualTo(20);
    assertThat(point.attempts()).isEqualTo(2);
    assertThat(point.outputTokensPerS()).isEqualTo(5);
    assertThat(point.meanConcurrency()).isEqualTo(1.25);
    assertThat(point.tokensPerSPerUser()).isEqualTo(4);
    assertThat(point.e2e().meanMs()).isEqualTo(10_000);
  }

  @Test
  void percentilesInterpolateBetweenRanks() {
    Scene scene = new Scene("");
    IntStream.rangeClosed(1, 5)
        .forEach(i -> scene.request("r" + i, 0, 10, answer(i, 4) + ",'first_chunk_tokens':2"));
    assertThat(scene.point().ttft().p50Ms()).isEqualTo(3000);
    assertThat(scene.point().ttft().p95Ms()).isCloseTo(4800, within(1e-9));
    assertThat(scene.point().tpot().p50Ms()).isEqualTo(3500);
  }

  @Test
  void pooledGapsAreWithinATenthOfAPercent() {
    int[] gaps = new Random(1).ints(20_000, 1, 3_000_000).toArray();
    Latency itl =
        new Scene("")
            .request("a", 0, 10, "'chunk_gaps_us':" + Arrays.toString(gaps))
            .request("failed", 0, 10, "'status':'error','chunk_gaps_us':[900000000]")
            .point()
            .itl();
    Latency exact =
        Percentiles.latency(Arrays.stream(gaps).mapToDouble(gap -> gap / 1e3).toArray());
    assertThat(itl.meanMs()).isCloseTo(exact.meanMs(), withinPercentage(1e-9));
    assertThat(itl.p50Ms()).isCloseTo(exact.p50Ms(), withinPercentage(0.1));
    assertThat(itl.p999Ms()).isCloseTo(exact.p999Ms(), withinPercentage(0.1));
  }

  @Test
  void limitsAreInclusiveAndOneChunkMeetsAnyTpot() {
    OperatingPoint point =
        new Scene("'slo_ttft_ms':100.1,'slo_tpot_ms':10")
            .request("on", 0, 0.2001, answer(0.1001, 11))
            .request("late", 0, 0.2, answer(0.100100001, 11))
            .request("slow", 0, 0.200000001, answer(0.1, 11))
            .request("single", 0, 9, answer(0.1, 1))
            .point();
    assertThat(point.goodRequests()).isEqualTo(2);
  }

  @Test
  void openLoadCountsWaitingInTheClient() {
    String waited = answer(3.1, 5) + ",'scheduled_at':" + at(0);
    OperatingPoint open =
        new Scene("'load':'open','slo_ttft_ms':500").request("a", 3, 4, waited).point();
    OperatingPoint closed =
        new Scene("'load':'closed','slo_ttft_ms':500").request("a", 3, 4, waited).point();
    assertThat(
            List.of(
                open.durationS(), open.goodRequests(), open.ttft().p50Ms(), open.queue().p50Ms()))
        .isEqualTo(List.of(4.0, 0L, 100.0, 3000.0));
    assertThat(List.of(closed.durationS(), closed.goodRequests())).isEqualTo(List.of(1.0, 1L));
  }

  @Test
  void aLimitWithoutItsTimestampIsMissed() {
    Scene scene = Scene.steady("'slo_ttft_ms':500");
    assertThat(scene.point().successfulTasks()).isZero();
    assertThat(scene.flags()).contains("SLO_UNMEASURABLE", "NO_SUCCESSES");
  }

  @Test
  void aTaskNeedsEveryStepAndCountsItsFirstGoodAttempts() {
    OperatingPoint point =
        new Scene("'slo_task_ms':30000")
            .request("1", 0, 1, "'task':'retried','status':'error','output_tokens':1")
            .request("2", 1, 2, "'task':'retried','attempt':2,'output_tokens':20")
            .request("3", 2, 3, "'task':'retried','attempt':3,'output_tokens':300")
            .request("4", 0, 1, "'task':'unfinished','steps':2,'output_tokens':4000")
            .request("5", 0, 1, "'task':'headless','step':1,'output_tokens':4000")
            .request("6", 0, 1, "'task':'slow','output_tokens':4000")
            .request("7", 30, 31, "'task':'slow','step':1,'output_tokens':4000")
            .request("8", 0, 1, "'passed':false,'output_tokens':4000")
            .point();
    assertThat(List.of(point.tasks(), point.successfulTasks(), point.usefulTokens()))
        .containsExactly(5L, 1L, 20L);
  }

  @Test
  void aWarmUpCanBeginATaskButCannotStandInForIt() {
    OperatingPoint point =
        new Scene("")
            .request("1", -2, -1, "'task':'chat','phase':'warmup','output_tokens':1")
            .request("2", 0, 1, "'task':'chat','step':1,'output_tokens':2")
            .request("3", -2, -1, "'task':'question','phase':'warmup','output_tokens':50")
            .request("4", 0, 1, "'task':'question','status':'error'")
            .point();
    assertThat(List.of(point.tasks(), point.successfulTasks(), point.usefulTokens()))
        .containsExactly(2L, 1L, 3L);
  }

  @Test
  void requiredVerdictsMustPass() {
    Scene scene =
        Scene.steady("'require_verdict':true")
            .add("'type':'verdict','run':'r','task':'s0','passed':true")
            .add("'type':'verdict','run':'r','task':'s1','passed':true")
            .add("'type':'verdict','run':'r','task':'s1','passed':false,'version':1")
            .add("'type':'verdict','run':'r','task':'nobody','passed':true");
    assertThat(scene.point().successfulTasks()).isEqualTo(1);
    assertThat(scene.flags())
        .contains("MISSING_VERDICTS", "UNMATCHED_VERDICTS")
        .doesNotContain("CONFLICTING_EVENTS");
  }

  @Test
  void aDeclaredWindowTakesWhatEndsInsideItAndJudgesTasksWhole() {
    Scene scene =
        new Scene("'window_start':" + at(10) + ",'window_end':" + at(20))
            .request("before", 0, 5, "'task':'t','output_tokens':1")
            .request("edge", 5, 10, "'task':'t','step':1,'output_tokens':2")
            .request("last", 10, 20, "'output_tokens':4")
            .request("after", 15, 25, "'output_tokens':8");
    OperatingPoint point = scene.point();
    assertThat(
            List.of(
                point.attempts(),
                point.successfulTasks(),
                point.outputTokens(),
                point.usefulTokens()))
        .containsExactly(2L, 2L, 6L, 7L);
    assertThat(point.meanConcurrency()).isEqualTo(1.5);
    assertThat(scene.flags()).contains("SHORT_WINDOW");
  }

  @Test
  void theSloNeedsAttainmentAndSpeed() {
    String closed = "'load':'closed','concurrency':2,";
    assertThat(Scene.steady(closed + "'slo_tokens_per_s_per_user':5").point().meetsSlo()).isTrue();
    assertThat(Scene.steady(closed + "'slo_tokens_per_s_per_user':5.1").point().meetsSlo())
        .isFalse();
    assertThat(Scene.steady("").request("x", 0, 1, "'status':'error'").point().meetsSlo())
        .isFalse();
    assertThat(
            Scene.steady("'slo_attainment':0.9")
                .request("x", 0, 1, "'status':'error'")
                .point()
                .meetsSlo())
        .isTrue();
  }

  @Test
  void whatWasNotMeasuredIsNullWithAReason() {
    Scene uncounted = Scene.steady("").request("x", 0, 1, "");
    assertThat(uncounted.point().outputTokensPerS()).isNull();
    assertThat(uncounted.flags()).contains("MISSING_TOKEN_COUNTS", "NO_POWER_DATA");
    Scene instant = new Scene("").request("x", 1, 1, "'output_tokens':1");
    assertThat(instant.point().outputTokensPerS()).isNull();
    assertThat(instant.flags()).contains("EMPTY_WINDOW");
  }

  @Test
  void totalsFillWhatTheyCanAndGetEnergyOnlyWithAStart() {
    String totals =
        "'type':'totals','run':'r','duration_s':50,'attempts':10,'ok_requests':8,'output_tokens':400,'ttft_p99_ms':7";
    Scene adrift = new Scene("").add(totals).flat("pdu", Boundary.WALL, 100);
    assertThat(adrift.point().outputTokensPerS()).isEqualTo(8);
    assertThat(adrift.point().ttft()).isEqualTo(new Latency(null, null, null, null, 7.0, null));
    assertThat(adrift.settle().energy()).isEmpty();
    assertThat(adrift.flags()).containsExactly("NO_WALL_CLOCK", "TOTALS_ONLY");
    assertThat(
            new Scene("'started_at':" + at(10))
                .add(totals)
                .flat("pdu", Boundary.WALL, 100)
                .joules("wall"))
        .isCloseTo(5000, within(1e-6));
    assertThat(new Scene("'slo_e2e_ms':5").add(totals).point().successfulTasks()).isNull();
  }

  @Test
  void requestsWithoutTrueTimesKeepTheirLatencies() {
    Scene unplaced =
        Scene.steady("'request_clock':'none'").add("'type':'totals','run':'r','duration_s':25");
    assertThat(unplaced.point().outputTokensPerS()).isEqualTo(40);
    assertThat(unplaced.point().e2e().p50Ms()).isEqualTo(10_000);
    assertThat(unplaced.flags()).contains("NO_REQUEST_TIMES", "NO_WALL_CLOCK");
    Scene moved =
        Scene.steady("'request_clock':'relative','started_at':" + at(5000))
            .watts("pdu", Boundary.WALL, 4990, 5110, t -> 10);
    assertThat(moved.joules("wall")).isCloseTo(1000, within(1e-6));
  }

  @Test
  void theTimelineAddsUpToThePoint() {
    RunResult result =
        Scene.steady("")
            .request("x", 3.5, 47.2, "'status':'error'")
            .watts("pdu", Boundary.WALL, -5, 105, t -> 100 + t)
            .settle();
    List<TimelineBucket> buckets = result.timeline();
    assertThat(buckets.stream().mapToDouble(b -> b.outputTokensPerS() * b.bucketS()).sum())
        .isCloseTo(1000, within(1e-6));
    assertThat(buckets.stream().mapToDouble(b -> b.inFlight() * b.bucketS()).sum())
        .isCloseTo(143.7, within(1e-6));
    assertThat(buckets.stream().mapToDouble(b -> b.wallWatts() * b.bucketS()).sum())
        .isCloseTo(15_000, within(1e-6));
    assertThat(buckets.stream().mapToLong(TimelineBucket::failures).sum()).isEqualTo(1);
  }

  @Test
  void skippingTheStartMovesTheWindowOnBothClocks() {
    String relative = ",'request_clock':'relative','started_at':" + Scene.at(1000);

    assertThat(Scene.steady("'skip_first_s':35").point())
        .extracting(
            OperatingPoint::windowStart, OperatingPoint::durationS, OperatingPoint::attempts)
        .containsExactly(Scene.at(35), 65.0, 7L);
    assertThat(Scene.steady("'skip_first_s':35" + relative).point())
        .extracting(OperatingPoint::windowStart, OperatingPoint::windowEnd)
        .containsExactly(Scene.at(1035), Scene.at(1100));
    assertThat(Scene.steady("'skip_first_s':1e12").flags()).contains("EMPTY_WINDOW");
  }
}
