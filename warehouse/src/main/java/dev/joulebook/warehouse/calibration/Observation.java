package dev.joulebook.warehouse.calibration;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The mean power and work of a minute, or of a run. Tokens and steps are per second.
 *
 * @param steps the decode steps of all its accelerators; each gives a token to every call in a
 *     batch
 */
record Observation(
    double watts,
    double accelerators,
    double uncached,
    double cached,
    double output,
    double steps) {

  /** {@code batch} is the mean number of calls in flight while there is any. */
  static Observation of(
      double watts,
      double accelerators,
      double uncached,
      double cached,
      double output,
      double batch) {
    return new Observation(
        watts, accelerators, uncached, cached, output, output * accelerators / Math.max(1, batch));
  }

  /** Calls that come at random leave a server idle for a share e^-concurrency of the time. */
  static double batchAt(double meanConcurrency) {
    return meanConcurrency > 0 ? meanConcurrency / -Math.expm1(-meanConcurrency) : 1;
  }

  static Observation mean(List<Observation> all) {
    return new Observation(
        mean(all, Observation::watts),
        mean(all, Observation::accelerators),
        mean(all, Observation::uncached),
        mean(all, Observation::cached),
        mean(all, Observation::output),
        mean(all, Observation::steps));
  }

  double tokens() {
    return uncached + cached + output;
  }

  private static double mean(List<Observation> all, ToDoubleFunction<Observation> figure) {
    return all.stream().mapToDouble(figure).average().orElse(0);
  }
}
