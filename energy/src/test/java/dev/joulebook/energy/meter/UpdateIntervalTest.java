package dev.joulebook.energy.meter;

import static dev.joulebook.model.event.Boundary.WALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.joulebook.energy.Scene;
import dev.joulebook.model.result.BoundaryEnergy;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpdateIntervalTest {
  private static Scene run(double seconds) {
    return new Scene("").request("a", 0, seconds, "'output_tokens':1");
  }

  @ParameterizedTest
  @CsvSource({"-200, 32", "-2, 200", "-70, 70"})
  void aMeterThatRenewsEachMinuteIsFoundFromEitherSideOfTheRun(int from, int to) {
    Scene scene = run(30).watts("bmc", WALL, from, to, t -> 400 + Math.floor(t / 60));
    assertThat(scene.flags()).containsExactly("SLOW_EXPORTER");
    assertThat(scene.settle().flags().get(0).message()).contains("every 60 s", "1,200 s");
    BoundaryEnergy wall = scene.energy("wall");
    assertThat(wall.meanWatts()).isCloseTo(400, within(1e-9));
    assertThat(wall.energyWhHigh()).isGreaterThan(2 * wall.energyWh());
    assertThat(wall.energyWhLow()).isZero();
  }

  @Test
  void aSteadyLoadIsNoSlowMeter() {
    Random random = new Random(1);
    for (DoubleUnaryOperator watts :
        new DoubleUnaryOperator[] {
          t -> 400, t -> t < 0 || t > 30 ? 100 : 400, t -> random.nextInt(4) == 0 ? 401 : 400
        }) {
      Scene scene = run(30).watts("pdu", WALL, -100, 130, watts);
      assertThat(scene.flags()).isEmpty();
      BoundaryEnergy wall = scene.energy("wall");
      assertThat(wall.energyWhHigh()).isCloseTo(wall.energyWh() * 1.01, within(1e-9));
    }
  }

  @Test
  void aLongRunIsNotFlagged() {
    Scene scene = run(1200).watts("bmc", WALL, -5, 1205, t -> 400 + Math.floor(t / 60) % 3);
    assertThat(scene.flags()).isEmpty();
    assertThat(scene.settle().powerReach().until()).isEqualTo(Scene.at(1200));
  }

  @Test
  void aSlowOrCoarseCounterIsFlagged() {
    Scene slow = run(30).counter(-200, 200, t -> 1e6 + 400 * 60 * Math.floor(t / 60));
    assertThat(slow.flags()).containsExactly("SLOW_EXPORTER", "TOO_FEW_SAMPLES");
    Scene wattHours = run(100).counter(-2, 102, t -> 3600 * Math.floor((1e6 + 130 * t) / 3600));
    assertThat(wattHours.flags()).contains("SLOW_EXPORTER").doesNotContain("IMPLAUSIBLE_POWER");
  }

  @Property(seed = "15", tries = 100)
  void theBoundsHoldTheTruthOfAMeterThatAveragesEachPeriod(@ForAll long seed) {
    Random random = new Random(seed);
    int period = 5 + random.nextInt(86);
    int phase = random.nextInt(period);
    int seconds = 10 + random.nextInt(400);
    boolean counter = random.nextBoolean();
    DoubleUnaryOperator joules =
        t -> 1e6 + 100 * t + 20 * Math.sin(t) + 600 * Math.max(0, Math.min(t, seconds));
    DoubleUnaryOperator renewed = t -> Math.floor((t - phase) / period) * period + phase;
    Scene scene =
        counter
            ? run(seconds)
                .counter(-300, seconds + 300, t -> joules.applyAsDouble(renewed.applyAsDouble(t)))
            : run(seconds)
                .watts(
                    "pdu",
                    WALL,
                    -300,
                    seconds + 300,
                    t -> {
                      double at = renewed.applyAsDouble(t);
                      return (joules.applyAsDouble(at) - joules.applyAsDouble(at - period))
                          / period;
                    });
    BoundaryEnergy wall = scene.energy("wall");
    assertThat(scene.flags().contains("SLOW_EXPORTER")).isEqualTo(seconds < 20 * period);
    if (!counter || wall.energyWh() != null) {
      assertThat((joules.applyAsDouble(seconds) - joules.applyAsDouble(0)) / 3600)
          .isBetween(wall.energyWhLow(), wall.energyWhHigh());
    }
  }
}
