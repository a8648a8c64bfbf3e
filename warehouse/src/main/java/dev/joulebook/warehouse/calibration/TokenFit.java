package dev.joulebook.warehouse.calibration;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.result.ServiceHour;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/**
 * The energy of each kind of token, and the power that is drawn without any.
 *
 * @param idleWatts at the mean number of accelerators
 * @param cachedFitted false where there were next to no cached tokens; they then count as assumed
 * @param batched an output token takes less energy in a larger batch, and its weight is the mean
 * @param heldOutError as a share of the mean watts; {@code plainError} is that of idle power and
 *     one weight for all tokens
 */
public record TokenFit(
    Estimate input,
    Estimate cached,
    Estimate output,
    Estimate idleWatts,
    boolean cachedFitted,
    boolean batched,
    double heldOutError,
    double plainError) {

  /** A value, in joules a token or in watts, and half the width of its 95% interval. */
  public record Estimate(double value, double doubt) {}

  static final int LEAST_MINUTES = 30;

  /** Of a weight, or of the mean weight if that is larger: a weight near 0 need not be exact. */
  private static final double MOST_DOUBT = 0.25;

  /** Below this share of the input, the weight of cached tokens hardly moves a bill. */
  private static final double FEW_CACHED = 0.01;

  /** The term for decode steps is taken only where it lowers the held-out error to this share. */
  private static final double WORTH_A_TERM = 0.8;

  private static final double NO_ERROR = 1e-4;

  /**
   * Refuses observations that cannot tell the weights apart.
   *
   * @param usual the work whose mean output token is wanted
   */
  static TokenFit of(List<Observation> all, Regression.Sampling sampling, Observation usual) {
    Observation mean = Observation.mean(all);
    boolean hasCached = mean.cached() > 0;
    boolean fewCached = mean.cached() < FEW_CACHED * (mean.cached() + mean.uncached());
    requireEnough(all, sampling, hasCached && !fewCached ? 4 : 3);
    TokenFit fit = fit(all, sampling, usual, hasCached);
    if (hasCached && fewCached && !fit.doubtful(mean).isEmpty()) {
      fit = fit(all, sampling, usual, false);
    }
    List<String> doubtful = fit.doubtful(mean);
    if (!doubtful.isEmpty()) {
      throw new BadInputException(
          "the %s cannot tell the weights apart: %s; %s"
              .formatted(
                  Words.label(sampling),
                  fit.joules(mean) == 0
                      ? "power does not rise with the tokens"
                      : "that of %s tokens is uncertain by over 25%%"
                          .formatted(String.join(" and ", doubtful)),
                  sampling == Regression.Sampling.MINUTES
                      ? "take a longer period, in which the load and the mix of prompts and answers vary, or fit to benchmark runs of different shapes with --where"
                      : "add runs with long prompts and short answers, and the reverse, each at a low and a high load"));
    }
    return fit;
  }

  double joules(Observation work) {
    return work.uncached() * input.value
        + work.cached() * cached.value
        + work.output() * output.value;
  }

  private List<String> doubtful(Observation mean) {
    double meanWeight = joules(mean) / mean.tokens();
    Map<String, Estimate> weights = new TreeMap<>(Map.of("input", input, "output", output));
    if (cachedFitted) {
      weights.put("cached", cached);
    }
    weights
        .values()
        .removeIf(weight -> weight.doubt <= MOST_DOUBT * Math.max(weight.value, meanWeight));
    return List.copyOf(weights.keySet());
  }

  private static void requireEnough(
      List<Observation> all, Regression.Sampling sampling, int unknowns) {
    long busy = all.stream().filter(each -> each.tokens() > 0).count();
    int least = sampling == Regression.Sampling.MINUTES ? LEAST_MINUTES : unknowns + 1;
    if (busy < least) {
      throw new BadInputException(
          "a fit needs %d metered %s with tokens, and there are %d; %s"
              .formatted(
                  least,
                  Words.label(sampling),
                  busy,
                  sampling == Regression.Sampling.MINUTES
                      ? "take a longer period, meter all of the service's hardware, or fit to benchmark runs with --where"
                      : "measure more, of different shapes"));
    }
  }

  private static TokenFit fit(
      List<Observation> all, Regression.Sampling sampling, Observation usual, boolean cached) {
    Regression linear = new Regression(all, sampling, work -> terms(work, cached, false));
    Regression stepped = new Regression(all, sampling, work -> terms(work, cached, true));
    double linearError = linear.heldOutError();
    double steppedError = stepped.heldOutError();
    boolean batched =
        all.size() > terms(usual, cached, true).length + 1
            && linearError > NO_ERROR
            && steppedError < WORTH_A_TERM * linearError;
    Regression chosen = batched ? stepped : linear;
    Function<Observation, Estimate> of =
        work -> new Estimate(chosen.watts(work), chosen.doubt(work));
    return new TokenFit(
        of.apply(new Observation(0, 0, 1, 0, 0, 0)),
        of.apply(new Observation(0, 0, 0, 1, 0, 0)),
        of.apply(
            new Observation(
                0, 0, 0, 0, 1, usual.output() > 0 ? usual.steps() / usual.output() : 0)),
        of.apply(new Observation(0, Observation.mean(all).accelerators(), 0, 0, 0, 0)),
        cached,
        batched,
        batched ? steppedError : linearError,
        new Regression(all, sampling, work -> new double[] {work.accelerators(), work.tokens()})
            .heldOutError());
  }

  private static double[] terms(Observation work, boolean cached, boolean steps) {
    DoubleStream.Builder terms = DoubleStream.builder().add(work.accelerators()).add(work.output());
    if (cached) {
      terms.add(work.uncached()).add(work.cached());
    } else {
      terms.add(work.uncached() + ServiceHour.Weights.ASSUMED.cached() * work.cached());
    }
    return (steps ? terms.add(work.steps()) : terms).build().toArray();
  }
}
