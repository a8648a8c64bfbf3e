package dev.joulebook.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.BoundaryEnergy;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.result.RunState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SettlementTest {
  @Test
  void onlyInputsThatMatterMakeARevision() {
    Scene scene = Scene.steady("").flat("pdu", Boundary.WALL, 100);
    String digest = scene.settle().inputDigest();
    scene
        .watts("pdu", Boundary.WALL, 106, 400, t -> 7)
        .watts("pdu", Boundary.WALL, -400, -6, t -> 7);
    assertThat(scene.settle(1, digest, true)).isEmpty();
    scene.reading("h", "pdu", Boundary.WALL, 50.5, 100.0, null);
    assertThat(scene.settle(1, digest, true).orElseThrow().revision()).isEqualTo(2);
  }

  @Test
  void theHighestVersionWinsKeyByKey() {
    Scene scene =
        Scene.steady("'model':'a','team':'t','pue':1.2")
            .add("'type':'run','run':'r','version':1,'model':'b','pue':null");
    assertThat(scene.settle().contract())
        .contains("\"model\":\"b\"", "\"team\":\"t\"")
        .doesNotContain("pue");
    assertThat(scene.flags()).doesNotContain("CONFLICTING_EVENTS", "CRITERION_CHANGED");
  }

  @Test
  void equalsThatDifferAreFlaggedUntilAHigherVersionDecides() {
    Scene scene = Scene.steady("").request("s0", 0, 10, "'output_tokens':1");
    assertThat(scene.flags()).contains("CONFLICTING_EVENTS");
    scene.request("s0", 0, 10, "'output_tokens':5,'version':1");
    assertThat(scene.flags()).doesNotContain("CONFLICTING_EVENTS");
    assertThat(scene.point().outputTokens()).isEqualTo(905);
  }

  @Test
  void aCriterionIsChangedByALaterVersionButNotByAnOverride() {
    assertThat(Scene.steady("").add("'type':'run','run':'r','version':1,'slo_e2e_ms':5").flags())
        .contains("CRITERION_CHANGED");
    assertThat(
            Scene.steady("'slo_e2e_ms':9")
                .add("'type':'run','run':'r','override':true,'slo_e2e_ms':5")
                .flags())
        .doesNotContain("CRITERION_CHANGED", "CONFLICTING_EVENTS");
  }

  @Test
  void aRunWithKnownHolesHasNoFigures() {
    RunResult result =
        Scene.steady("").unended().add("'type':'run_end','run':'r','requests':20").settle();
    assertThat(result.state()).isEqualTo(RunState.INCOMPLETE);
    assertThat(result.point()).isNull();
    assertThat(result.flags().get(0).message()).contains("10 requests of 20");
  }

  @Test
  void aRunWithoutAnEndIsRunningUntilItFallsSilent() {
    Scene scene = Scene.steady("").unended();
    RunResult running = scene.settle(0, "", false).orElseThrow();
    assertThat(List.of(running.state(), running.revision())).containsExactly(RunState.RUNNING, 0);
    assertThat(running.point()).isNull();
    assertThat(scene.point().attempts()).isEqualTo(10);
    assertThat(scene.flags()).contains("INCOMPLETE_RUN");
  }

  @Property(seed = "1", tries = 60)
  void orderAndDuplicatesChangeNothing(@ForAll long seed) {
    Random random = new Random(seed);
    Scene scene = new Scene("'slo_e2e_ms':6000,'accelerators':1,'kwh_price':0.3");
    for (int i = 0; i < 80; i++) {
      double sent = random.nextDouble() * 90;
      // Ids and versions collide on purpose.
      scene.request(
          "q" + random.nextInt(60),
          sent,
          sent + random.nextDouble() * 9,
          "'task':'t%d','step':%d,'version':%d,'status':'%s','output_tokens':%d,'chunk_gaps_us':[%d]"
              .formatted(
                  random.nextInt(30),
                  random.nextInt(2),
                  random.nextInt(2),
                  random.nextInt(5) == 0 ? "error" : "ok",
                  random.nextInt(99),
                  random.nextInt(99_999)));
      scene.add(
          "'type':'verdict','run':'r','task':'t%d','passed':%b"
              .formatted(random.nextInt(200), random.nextBoolean()));
    }
    scene
        .add("'type':'run','run':'r','kwh_price':0.4")
        .counter(-5, 105, t -> 9000 + 500 * t + random.nextInt(99));
    scene
        .watts("g", Boundary.GPU, -5, 105, t -> random.nextInt(400))
        .watts("g", Boundary.GPU, 20, 30, t -> random.nextInt(400));
    RunResult expected = scene.settle();

    List.copyOf(scene.events).stream()
        .filter(event -> random.nextBoolean())
        .forEach(scene.events::add);
    Collections.shuffle(scene.events, random);

    assertThat(scene.settle()).isEqualTo(expected);
  }

  @Property(seed = "2", tries = 100)
  void adjacentCoveredWindowsAddUp(@ForAll long seed, @ForAll boolean counter) {
    Random random = new Random(seed);
    List<Event> readings = new ArrayList<>();
    double joules = 0;
    for (double t = -10; t < 110; t += 0.1 + 3 * random.nextDouble()) {
      joules += 1 + random.nextInt(900);
      readings.add(
          new PowerSample(
              "h",
              "m",
              Boundary.WALL,
              Scene.at(t),
              counter ? null : 1 + 900 * random.nextDouble(),
              counter ? joules : null,
              null,
              0));
    }
    double cut = 10 + 80 * random.nextDouble();
    assertThat(joules(readings, 0, cut) + joules(readings, cut, 100))
        .isCloseTo(joules(readings, 0, 100), withinPercentage(1e-9));
  }

  private static double joules(List<Event> readings, double from, double to) {
    Scene scene = new Scene("").request("a", from, to, "");
    scene.events.addAll(readings);
    BoundaryEnergy wall = scene.energy("wall");
    assertThat(wall.coverage()).isEqualTo(1);
    assertThat(wall.energyWh()).isBetween(wall.energyWhLow(), wall.energyWhHigh());
    return wall.energyWh() * 3600;
  }
}
