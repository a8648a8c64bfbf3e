package dev.joulebook.energy.gauge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.energy.Scene;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.result.GaugeSlice;
import dev.joulebook.model.result.GaugeSummary;
import dev.joulebook.model.result.RunResult;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RunGaugesTest {
  private static final String SERVER = "http://localhost:8000";

  private static Scene with(
      Scene scene, String host, String source, String name, DoubleUnaryOperator value) {
    IntStream.rangeClosed(0, 100)
        .forEach(
            t ->
                scene.events.add(
                    new Gauge(host, source, name, Scene.at(t), value.applyAsDouble(t), 0)));
    return scene;
  }

  private static Scene server(String name, DoubleUnaryOperator value) {
    return with(Scene.steady(""), "h", SERVER, name, value);
  }

  private static String message(Scene scene, String code) {
    return scene.settle().flags().stream()
        .filter(flag -> flag.code().equals(code))
        .findFirst()
        .orElseThrow()
        .message();
  }

  @Test
  void theMeanIsOverTimeAndOnlyInsideTheWindow() {
    Scene scene = Scene.steady("");
    double[][] readings = {
      {-1, 900}, {0, 0}, {1, 0}, {2, 0}, {3, 0}, {10, 0}, {20, 10}, {50, 10}, {101, 900}
    };
    for (double[] each : readings) {
      scene.events.add(new Gauge("h", SERVER, "batch", Scene.at(each[0]), each[1], 0));
    }

    assertThat(scene.settle().gauges())
        .containsExactly(
            new GaugeSummary(
                "batch",
                7,
                0,
                10,
                1,
                7,
                0.5,
                List.of(
                    new GaugeSlice(0, 7, 0),
                    new GaugeSlice(7, 7, 0),
                    new GaugeSlice(14, 7, 10),
                    new GaugeSlice(49, 7, 10))));
  }

  @Test
  void gaugesThatAreNotTheRunsLeaveItsDigestAlone() {
    String digest = Scene.steady("").settle().inputDigest();
    Scene others = with(Scene.steady(""), "elsewhere", SERVER, "requests_waiting", t -> 9);
    others.events.add(new Gauge("h", SERVER, "requests_waiting", Scene.at(200), 9, 0));

    assertThat(others.settle().inputDigest()).isEqualTo(digest);
    assertThat(server("requests_waiting", t -> 0).settle().inputDigest()).isNotEqualTo(digest);
  }

  @Test
  void orderAndDuplicatesChangeNothing() {
    Scene scene = server("kv_cache_usage", t -> 0.9 + t / 1000);
    scene.events.add(new Gauge("h", SERVER, "kv_cache_usage", Scene.at(3), 0.1, 1));
    scene.events.add(new Gauge("h", SERVER, "kv_cache_usage", Scene.at(4), 0.2, 0));
    RunResult first = scene.settle();

    scene.events.addAll(Event.only(Gauge.class, scene.events));
    Collections.shuffle(scene.events, new Random(1));

    assertThat(scene.settle()).isEqualTo(first);
    assertThat(first.gauges().get(0).min()).isEqualTo(0.1);
  }

  @Test
  void flagsCarryTheirEvidence() {
    Scene scene = server("kv_cache_usage", t -> 0.99);
    with(scene, "h", SERVER, "preemptions", t -> 2);
    with(scene, "h", SERVER, "requests_waiting", t -> 12);
    with(scene, "h", SERVER, "requests_running", t -> 4);
    with(scene, "h", "0", "throttled", t -> 0);
    with(scene, "h", "1", "throttled", t -> 0.4);
    with(scene, "h", "1", "sm_clock_mhz", t -> 1500 - t);

    assertThat(message(scene, "KV_CACHE_FULL"))
        .contains("for 100% of the time (mean 99%)", "about 200 preemptions");
    assertThat(message(scene, "SERVER_QUEUEING"))
        .contains("(12 on average, 12 at most), while it ran at most 4.");
    assertThat(message(scene, "GPU_THROTTLED"))
        .contains("1 of 2 GPUs: GPU 1 for 40% of the time, down to 1,400 MHz.");
  }

  @Test
  void aBurstOrAMomentIsNoLimit() {
    Scene scene = server("requests_waiting", t -> t < 4 ? 64 : 0);
    with(scene, "h", SERVER, "kv_cache_usage", t -> t == 50 ? 1 : 0.6);
    with(scene, "h", SERVER, "preemptions", t -> 0);
    with(scene, "h", "0", "throttled", t -> t < 3 ? 1 : 0);

    assertThat(scene.flags()).containsExactly("NO_POWER_DATA");
  }

  @Test
  void otherGpusAndServersOfTheHostAreNotTheRuns() {
    Scene scene = Scene.steady("'gpus':['0'],'endpoint':'http://h:8000/v1/completions'");
    with(scene, "h", "0", "throttled", t -> 0);
    with(scene, "h", "1", "throttled", t -> 1);
    with(scene, "h", SERVER + "/metrics", "requests_waiting", t -> 0);
    with(scene, "h", "http://localhost:8001/metrics", "requests_waiting", t -> 50);

    assertThat(scene.settle().gauges()).extracting(GaugeSummary::max).containsExactly(0.0, 0.0);
  }

  @Test
  void aMinutesUtilizationCountsOnlyIfTheWholeMinuteIsTheRuns() {
    Scene scene = Scene.steady("");
    scene.events.add(new Gauge("h", "0", "gpu_utilization", Scene.at(0), 0.9, 0));
    scene.events.add(new Gauge("h", "0", "gpu_utilization", Scene.at(60), 0.6, 0));

    assertThat(scene.settle().gauges()).extracting(GaugeSummary::mean).containsExactly(0.9);
  }
}
