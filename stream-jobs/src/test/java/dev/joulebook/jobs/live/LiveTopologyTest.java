package dev.joulebook.jobs.live;

import static dev.joulebook.model.event.Boundary.GPU;
import static dev.joulebook.model.event.Boundary.WALL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class LiveTopologyTest {
  /** Six runs on overlapping hosts, two of which are names of one machine. */
  private static List<Signal> minute() {
    List<Signal> signals =
        new ArrayList<>(
            new LiveEvents()
                .hold("h3", "s3", "'accelerators':1")
                .add(
                    "'type':'assignment','host':'h4','valid_from':'2026-01-01T00:00:00Z','service':'s3'")
                .add(
                    "'type':'service','service':'s4','valid_from':'2026-01-01T00:00:00Z','slo_e2e_ms':900")
                .asTermsAt(0));
    for (int second = 0; second < 60; second++) {
      LiveEvents events = new LiveEvents();
      for (int i = 0; i < 6; i++) {
        if (second == 0) {
          events.add("'type':'run','run':'r%d','hosts':['h%d','h%d']".formatted(i, i, (i + 1) % 6));
        }
        events
            .span(
                "s" + i, i + "-" + second, "", second, second + 0.5, "'output_tokens':" + (10 + i))
            .request("r" + i, "q" + second, second, second + 0.5, "'output_tokens':" + (10 + i))
            .reading("h" + i, "GPU-00a" + Math.max(1, i), GPU, second, 100.0 + second, null)
            .reading("h" + i, "pdu" + i, WALL, second, null, 500.0 * second);
      }
      signals.addAll(events.arrivingAt(second));
    }
    return signals;
  }

  /** The job ends only if its timers do, for the end of its input lets all time pass. */
  @Test
  void onFlinkInParallelItGivesTheFiguresOfOneTask() throws Exception {
    LiveHarness alone = new LiveHarness();
    List<String> expected = new ArrayList<>();
    for (LiveSnapshot snapshot : alone.advance(minute(), LiveEvents.ms(7200))) {
      expected.add(snapshot.json());
    }
    alone.close();
    assertThat(LiveSnapshot.parse(expected.get(5)).runs())
        .hasSize(6)
        .allSatisfy(run -> assertThat(run.joulesPerToken()).containsKeys("gpu", "wall"));

    assertThat(LiveSnapshot.parse(expected.get(5)).services())
        .hasSize(6)
        .first()
        .satisfies(service -> assertThat(service.joulesPerToken()).containsKeys("gpu", "wall"));
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "rest.bind-address", "127.0.0.1",
                "jobmanager.bind-host", "127.0.0.1",
                "pipeline.generic-types", "false",
                "pipeline.object-reuse", "true"));
    DataStream<Signal> signals =
        StreamExecutionEnvironment.createLocalEnvironment(3, settings)
            .fromData(minute())
            .rebalance();

    assertThat(LiveTopology.snapshots(signals, List.of()).executeAndCollect(10_000))
        .isEqualTo(expected);
  }
}
