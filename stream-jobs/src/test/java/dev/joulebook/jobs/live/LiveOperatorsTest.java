package dev.joulebook.jobs.live;

import static dev.joulebook.model.event.Boundary.GPU;
import static dev.joulebook.model.event.Boundary.WALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.joulebook.energy.live.LiveRun;
import dev.joulebook.jobs.CountedMetrics;
import dev.joulebook.model.live.LatencyCounts;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.Signal;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LiveOperatorsTest {
  private final LiveHarness job;
  private int second;

  LiveOperatorsTest() throws Exception {
    job = new LiveHarness();
  }

  @AfterEach
  void close() throws Exception {
    job.close();
  }

  /** Closes the next window, after the events that {@code fill} adds. */
  private LiveSnapshot window(Consumer<LiveEvents> fill) throws Exception {
    LiveEvents scene = new LiveEvents();
    fill.accept(scene);
    second += 5;
    List<LiveSnapshot> snapshots =
        job.advance(scene.arrivingAt(second - 0.001), LiveEvents.ms(second));
    assertThat(snapshots).hasSize(1);
    return snapshots.get(0);
  }

  /** The last snapshot of these quiet seconds. */
  private LiveSnapshot after(int seconds) throws Exception {
    second += seconds;
    List<LiveSnapshot> snapshots = job.advance(List.of(), LiveEvents.ms(second));
    return snapshots.get(snapshots.size() - 1);
  }

  private LiveEvents busy(LiveEvents scene, String contract) {
    return scene
        .add("'type':'run','run':'r','hosts':['h']" + contract)
        .request(
            "ok",
            second,
            second + 2,
            "'output_tokens':100,'first_token_at':" + LiveEvents.at(second + 0.15))
        .request("failed", second, second + 2, "'status':'error','output_tokens':9")
        .reading("h", "g0", GPU, second + 1, 300.0, null)
        .reading("h", "g1", GPU, second + 1, 100.0, null)
        .reading("h", "pdu", WALL, second + 1, 1000.0, null);
  }

  @Test
  void loadAndPowerAreJoinedByBoundary() throws Exception {
    LiveSnapshot.Run run = window(scene -> busy(scene, "")).runs().get(0);
    assertThat(run.outputTokensPerS()).isEqualTo(20);
    assertThat(run.requestsByStatus()).containsEntry("ok", 1L).containsEntry("error", 1L);
    assertThat(run.joulesPerToken()).containsOnly(entry("gpu", 20.0), entry("wall", 50.0));
    assertThat(run.ttft().counts()[LatencyCounts.BOUNDS_S.indexOf(0.2)]).isEqualTo(1);
  }

  @Test
  void aSharedHostGivesAFigurePerTokenOnlyAtTheGpu() throws Exception {
    assertThat(window(scene -> busy(scene, ",'gpus':['g0']")).runs().get(0).joulesPerToken())
        .containsOnly(entry("gpu", 15.0));
  }

  @Test
  void oldAndFutureEventsAreIgnored() throws Exception {
    LiveEvents strays =
        new LiveEvents()
            .request("old", -3e7, -3e7 + 1, "")
            .request("future", 3e7, 3e7 + 1, "")
            .reading("h", "pdu", WALL, 3e7, 1.0, null);

    assertThat(job.advance(strays.arrivingAt(5), LiveEvents.ms(5))).isEmpty();
    assertThat(job.stateEntriesAndTimers()).isZero();
  }

  @Test
  void aSlowMeterIsHeldAndASilentOneTakesItsBoundaryAway() throws Exception {
    window(
        scene ->
            scene.reading("h", "a", WALL, 1, 100.0, null).reading("h", "b", WALL, 1, null, 0.0));
    window(scene -> scene.reading("h", "b", WALL, 6, null, 250.0));
    assertThat(after(30).watts()).containsOnly(entry("wall", 150.0));
    after(20);
    LiveSnapshot later = window(scene -> scene.reading("h", "b", WALL, second + 1, null, 3000.0));
    assertThat(later.watts()).isEmpty();
    assertThat(later.silent()).extracting(LiveSnapshot.SilentMeter::meter).containsExactly("a");
  }

  @Test
  void aCountersExcursionsNeverShow() throws Exception {
    for (int i = 0; i < 14; i++) {
      double course = 9000 + 100 * second;
      double joules = i == 3 || i == 4 ? 0 : i == 8 ? 4e9 : course;
      LiveSnapshot snapshot =
          window(scene -> scene.reading("h", "pdu", WALL, second + 1, null, joules));
      assertThat(snapshot.watts().get("wall")).isEqualTo(i == 0 ? null : (Double) 100.0);
    }
  }

  @Test
  void implausibleWattsGiveWayToTheCounter() throws Exception {
    for (int i = 0; i < 2; i++) {
      window(
          scene ->
              scene
                  .reading("h", "a", GPU, second + 1, 3e5, 300.0 * second)
                  .reading("h", "b", GPU, second + 1, 0.3, 300.0 * second)
                  .reading("h", "pdu", WALL, second + 1, 9e5, null));
    }
    assertThat(after(5).watts()).containsOnly(entry("gpu", 600.0));
  }

  @Test
  void oneGpuUnderTwoHostNamesCountsOnceAndIsNotSilent() throws Exception {
    LiveSnapshot both =
        window(
            scene ->
                scene
                    .add("'type':'run','run':'r','hosts':['a','b'],'accelerators':1")
                    .request("ok", 0, 2, "'output_tokens':100")
                    .reading("a", "GPU-00ab", GPU, 1, 300.0, null)
                    .reading("b", "GPU-00ab", GPU, 1, 300.0, null));
    assertThat(both.watts()).containsOnly(entry("gpu", 300.0));
    assertThat(both.runs().get(0).joulesPerToken()).containsOnly(entry("gpu", 15.0));
    after(65);
    LiveSnapshot renamed =
        window(scene -> scene.reading("b", "GPU-00ab", GPU, second + 1, 200.0, null));
    assertThat(renamed.watts()).containsOnly(entry("gpu", 200.0));
    assertThat(renamed.silent()).isEmpty();
  }

  @Test
  void everythingIsForgottenInTheEnd() throws Exception {
    window(scene -> busy(scene, ""));
    assertThat(after(125).runs()).isEmpty();
    assertThat(job.join.numKeyedStateEntries()).isZero();
    assertThat(job.runs.numKeyedStateEntries()).isOne();
    assertThat(job.hosts.numKeyedStateEntries()).isOne();

    LiveSnapshot last = after(3600);
    assertThat(last.silentMeters()).isZero();
    assertThat(job.stateEntriesAndTimers()).isZero();
  }

  @Test
  void aRunOnAHostWithoutMetersLeavesNothingBehindEither() throws Exception {
    window(scene -> scene.add("'type':'run','run':'r','hosts':['h']").request("1", 0, 1, ""));
    assertThat(job.hosts.numKeyedStateEntries()).isZero();

    after(3605);
    assertThat(job.stateEntriesAndTimers()).isZero();
  }

  @Test
  void aContractWaitsForItsRunsRequestsAndIsAmendedKeyByKey() throws Exception {
    window(scene -> scene.add("'type':'run','run':'r','hosts':['h']"));
    after(3000);
    window(scene -> scene.add("'type':'run','run':'r','gpus':['g0']"));

    LiveSnapshot snapshot =
        window(
            scene ->
                scene
                    .request("1", second, second + 1, "'output_tokens':100")
                    .reading("h", "g0", GPU, second + 1, 300.0, null)
                    .reading("h", "g1", GPU, second + 1, 100.0, null));
    assertThat(snapshot.runs().get(0).watts()).containsOnly(entry("gpu", 300.0));
  }

  @Test
  void aMeasurementWhoseWindowHasClosedIsDropped() throws Exception {
    window(scene -> busy(scene, ""));
    LiveSnapshot next =
        window(scene -> scene.request("late", 0, 1, "").reading("h", "pdu", WALL, 1, 5.0, null));

    assertThat(next.runs().get(0).requestsByStatus()).containsEntry("ok", 1L);
    assertThat(next.watts()).containsEntry("wall", 1000.0);
  }

  @Test
  void lateEventsAreCounted() throws Exception {
    CountedMetrics metrics = new CountedMetrics();
    try (KeyedOneInputStreamOperatorTestHarness<String, Signal, LiveRun> runs =
        new KeyedOneInputStreamOperatorTestHarness<>(
            new KeyedProcessOperator<>(new RunLoad()),
            Signal::subject,
            Types.STRING,
            metrics.environment())) {
      runs.open();
      runs.processWatermark(LiveEvents.ms(5));
      for (Signal signal :
          new LiveEvents().request("late", 0, 1, "").request("in time", 0, 6, "").arrivingAt(6)) {
        runs.processElement(signal, 0);
      }
    }

    assertThat(metrics.counts()).containsOnly(entry("lateEvents", 1L));
  }

  @Test
  void labelsStayBounded() throws Exception {
    LiveSnapshot snapshot =
        window(
            scene ->
                IntStream.range(0, 500)
                    .forEach(host -> scene.reading("h" + host, "pdu", WALL, 1, 2.0, null)));
    assertThat(snapshot.hosts()).hasSize(LiveSnapshot.MOST_HOSTS);
    assertThat(snapshot.omitted()).isEqualTo(400);
    assertThat(snapshot.watts()).containsOnly(entry("wall", 1000.0));
  }
}
