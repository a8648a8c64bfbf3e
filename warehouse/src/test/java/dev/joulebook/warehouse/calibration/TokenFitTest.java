package dev.joulebook.warehouse.calibration;

import static dev.joulebook.warehouse.calibration.Regression.Sampling.MINUTES;
import static dev.joulebook.warehouse.calibration.Regression.Sampling.RUNS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.joulebook.model.BadInputException;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenFitTest {
  private final Random random = new Random(1);

  /** Of 150 W an accelerator, and 0.05, 0.01 and 0.4 J a token. */
  private Observation drawing(
      double accelerators, double uncached, double cached, double output, double noise) {
    double watts = 150 * accelerators + 0.05 * uncached + 0.01 * cached + 0.4 * output;
    return Observation.of(
        watts * (1 + noise * random.nextGaussian()),
        accelerators,
        uncached,
        cached,
        output,
        1 + output / 50);
  }

  private double upTo(double most) {
    return most * random.nextDouble();
  }

  private static TokenFit fit(int minutes, Supplier<Observation> minute) {
    List<Observation> all = Stream.generate(minute).limit(minutes).toList();
    return TokenFit.of(all, MINUTES, Observation.mean(all));
  }

  @Test
  void exactMinutesGiveTheirWeightsWhileTheServiceScales() {
    TokenFit fit =
        fit(60, () -> drawing(1 + random.nextInt(3), upTo(4000), upTo(9000), upTo(1000), 0));
    assertThat(fit.input().value()).isCloseTo(0.05, within(1e-6));
    assertThat(fit.cached().value()).isCloseTo(0.01, within(1e-6));
    assertThat(fit.output().value()).isCloseTo(0.4, within(1e-6));
    assertThat(fit.batched()).isFalse();
    assertThat(fit.heldOutError()).isLessThan(1e-6);
    assertThat(fit.plainError()).isGreaterThan(0.1);
  }

  @Test
  void noisyWeightsLieWithinTheirIntervals() {
    TokenFit fit = fit(600, () -> drawing(2, upTo(4000), upTo(9000), upTo(1000), 0.03));
    assertThat(fit.input().value()).isCloseTo(0.05, within(fit.input().doubt()));
    assertThat(fit.output().value()).isCloseTo(0.4, within(fit.output().doubt()));
    assertThat(fit.output().doubt()).isLessThan(0.01);
    assertThat(fit.idleWatts().value()).isCloseTo(300, within(10.0));
    assertThat(fit.batched()).isFalse();
  }

  @Test
  void noWeightIsNegative() {
    TokenFit fit =
        fit(
            60,
            () -> {
              Observation plain = drawing(1, upTo(4000), 0, upTo(1000), 0);
              double cached = upTo(3000);
              return new Observation(
                  plain.watts() - 0.002 * cached,
                  1,
                  plain.uncached(),
                  cached,
                  plain.output(),
                  plain.steps());
            });
    assertThat(fit.cached().value()).isZero();
    assertThat(fit.output().value()).isCloseTo(0.4, within(0.01));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.5})
  void withNextToNoCachedTokensTheOtherTwoAreFitted(double cached) {
    TokenFit fit = fit(60, () -> drawing(1, upTo(4000), upTo(cached), upTo(1000), 0.001));
    assertThat(fit.cachedFitted()).isFalse();
    assertThat(fit.input().value()).isCloseTo(0.05, within(0.001));
    assertThat(fit.cached().value()).isCloseTo(fit.input().value() / 10, within(1e-9));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.02})
  void oneMixAtManyLoadsIsRefused(double noise) {
    assertThatThrownBy(
            () ->
                fit(
                    2000,
                    () -> {
                      double load = upTo(1000);
                      return drawing(1, 4 * load, 0, load, noise);
                    }))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("cannot tell the weights apart: that of input and output");
  }

  @Test
  void aFixedShareOfCachedTokensIsRefused() {
    assertThatThrownBy(
            () ->
                fit(
                    200,
                    () -> {
                      double input = upTo(4000);
                      return drawing(1, input, input, upTo(1000), 0.01);
                    }))
        .hasMessageContaining("that of cached and input");
  }

  @Test
  void powerThatIgnoresTheTokensIsRefused() {
    assertThatThrownBy(() -> fit(200, () -> Observation.of(600, 1, upTo(4000), 0, upTo(1000), 8)))
        .hasMessageContaining("power does not rise with the tokens");
  }

  @Test
  void aFewRunsOfDifferentShapesAreEnough() {
    List<Observation> runs =
        List.of(
            drawing(1, 8000, 0, 100, 0.002),
            drawing(1, 2000, 0, 25, 0.002),
            drawing(1, 200, 0, 1200, 0.002),
            drawing(1, 50, 0, 300, 0.002),
            drawing(1, 3000, 0, 800, 0.002),
            drawing(1, 700, 0, 200, 0.002));
    assertThat(TokenFit.of(runs, RUNS, runs.get(0)).output().value()).isCloseTo(0.4, within(0.01));
    assertThatThrownBy(() -> TokenFit.of(runs.subList(0, 3), RUNS, runs.get(0)))
        .hasMessageContaining("needs 4 metered runs");
  }
}
