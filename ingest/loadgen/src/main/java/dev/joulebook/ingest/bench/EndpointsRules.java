package dev.joulebook.ingest.bench;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.rules.ShippedRules;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Points and durations that satisfy the rule set for MLPerf Endpoints v0.7, with a point in each
 * region.
 */
final class EndpointsRules {
  static final String NAME = "endpoints-0.7";

  private static final Fields SET = fields(Json.readObject(ShippedRules.json(NAME)));
  private static final double LOW_LATENCY_END = number(fields(SET.raw("regions")), "lowest_end", 0);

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
        .limit(
            (long)
                rules("kind", "points")
                    .mapToDouble(rule -> number(rule, "least", 1))
                    .max()
                    .orElseThrow())
        .sorted()
        .boxed()
        .toList();
  }

  /** Long enough for every rule on duration, those that only warn included. */
  static double seconds(double concurrency) {
    return rules("key", "duration_s")
        .filter(rule -> concurrency > number(rule, "above_concurrency", 0))
        .mapToDouble(rule -> number(rule, "least", 0))
        .max()
        .orElseThrow();
  }

  private static Stream<Fields> rules(String key, String value) {
    return Json.elements(SET.raw("rules")).orElseThrow().stream()
        .map(EndpointsRules::fields)
        .filter(rule -> value.equals(rule.text(key)));
  }

  private static Fields fields(@Nullable Object mapping) {
    return new Fields(Tree.mapping(mapping).orElseThrow(), null);
  }

  private static double number(Fields fields, String key, double fallback) {
    return requireNonNullElse(fields.number(key), fallback);
  }
}
