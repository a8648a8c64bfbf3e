package dev.joulebook.energy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.Flag;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.SettleOrder;
import java.util.List;
import org.junit.jupiter.api.Test;

class RewordingTest {
  private static RunResult settle(Scene scene, Flags flags) {
    SettleOrder order = new SettleOrder("r", 0, "", 1, true, List.of(), List.of(), List.of());
    return new RunCalculation(order, scene, scene.facts(), flags).result();
  }

  @Test
  void rewordingEveryFlagMakesNoNewRevision() {
    Scene scene =
        Scene.steady("'slo_ttft_ms':100,'accelerator_hour_price':2,'simulated':true")
            .flat("in kilowatts", Boundary.WALL, 0.4)
            .watts("brief", Boundary.GPU, 0, 30, second -> 200)
            .unended();
    RunResult shipped = settle(scene, new Flags());
    RunResult reworded = settle(scene, new Flags(wording -> "Note: " + wording.pattern()));

    assertThat(shipped.flags())
        .extracting(Flag::code)
        .contains("IMPLAUSIBLE_POWER", "INCOMPLETE_RUN", "LOW_COVERAGE", "SLO_UNMEASURABLE");
    assertThat(reworded.flags())
        .hasSameSizeAs(shipped.flags())
        .doesNotContainAnyElementsOf(shipped.flags());
    assertThat(scene.settle(1, reworded.inputDigest(), true)).isEmpty();
  }

  @Test
  void aFlagThatIsTheOnlyChangeDoesMakeOne() {
    Scene scene = Scene.steady("");
    scene.add("'type':'verdict','run':'r','task':'s0','passed':false");
    String failed = scene.settle().inputDigest();
    scene.add("'type':'verdict','run':'r','task':'s0','passed':true");

    assertThat(scene.settle(2, failed, true).orElseThrow().flags())
        .extracting(Flag::code)
        .contains("CONFLICTING_EVENTS");
  }
}
