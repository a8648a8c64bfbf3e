package dev.joulebook.ingest.bench;

import dev.joulebook.model.BadInputException;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * The points and durations that MLPerf Endpoints v0.7 asks for: one in each region, seven in all.
 */
final class EndpointsRules {
  static final String NAME = "endpoints-0.7";

  private static final int LOW_LATENCY_END = 32;
  private static final int POINTS = 7;

  private EndpointsRules() {}

  static List<Double> levels(int most) {
    double third = Math.log(most - LOW_LATENCY_END) / Math.log(2) / 3;
    double lowEnd = Math.rint(LOW_LATENCY_END + Math.pow(2, third));
    double mediumEnd = Math.rint(LOW_LATENCY_END + Math.pow(2, 2 * third));
    if (!(lowEnd < mediumEnd && mediumEnd < most)) {
      throw new BadInputException(
          "max_concurrency " + most + " leaves a region of " + NAME + " empty; use 35 or more");
    }
    // In order of need; the later ones fill in where the earlier ones coincide.
    return DoubleStream.of(
            1, lowEnd, mediumEnd, most, Math.rint(Math.sqrt(mediumEnd * most)), 16, 4, 8)
        .distinct()
        .limit(POINTS)
        .sorted()
        .boxed()
        .toList();
  }

  static double seconds(double concurrency) {
    return concurrency <= LOW_LATENCY_END ? 600 : 1200;
  }
}
