package dev.joulebook.cli.decisions;

import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that narrow and judge the runs of {@code curve} and {@code compare}. */
public final class JudgingOptions {
  @Option(
      names = "--where",
      paramLabel = "KEY=VALUE",
      description =
          "Only runs with this value of a contract key or param; * stands for any text. Repeat a key to allow several values.")
  List<String> conditions = new ArrayList<>();

  @Option(
      names = "--slo",
      paramLabel = "LIMIT=VALUE",
      split = ",",
      description =
          "Judge by these limits in place of the runs' own: ttft_ms, tpot_ms, e2e_ms, task_ms, tokens_per_s_per_user, attainment (0.99).")
  List<String> limits = new ArrayList<>();

  @Option(
      names = "--boundary",
      paramLabel = "BOUNDARY",
      description =
          "Where to take energy, such as gpu or wall (default: the widest that most runs have).")
  public @Nullable String boundary;

  /** {@code spelling} checks a key, and spells it rightly. */
  public RunSelection where(UnaryOperator<String> spelling) {
    return where(conditions, spelling);
  }

  public static RunSelection where(List<String> conditions, UnaryOperator<String> spelling) {
    Map<String, List<String>> values = new LinkedHashMap<>();
    eachPair(
        "--where",
        conditions,
        (key, value) ->
            values.computeIfAbsent(spelling.apply(key), unused -> new ArrayList<>()).add(value));
    return new RunSelection(values);
  }

  public Judging judging() {
    Map<String, Double> slo = new LinkedHashMap<>();
    eachPair("--slo", limits, (name, value) -> Judging.addLimit(slo, name, value));
    return new Judging(
        slo.isEmpty() ? null : slo, boundary == null ? null : boundary.toLowerCase(Locale.ROOT));
  }

  /** An option's number, which must be from 0 to {@code most}; a percent sign may follow it. */
  public static @Nullable Double amount(String option, @Nullable String typed, double most) {
    return typed == null
        ? null
        : Numbers.decimal(typed.strip().replaceFirst("%$", ""))
            .map(BigDecimal::doubleValue)
            .filter(number -> number >= 0 && number <= most)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "%s is %s; it must be a number from 0 to %s"
                            .formatted(option, Words.quote(typed), Numbers.rounded(most))));
  }

  private static void eachPair(
      String option, List<String> pairs, BiConsumer<String, String> visitor) {
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      try {
        if (parts.length < 2 || parts[1].isBlank()) {
          throw new BadInputException(Words.quote(pair) + " has no value; write key=value");
        }
        visitor.accept(parts[0], parts[1].strip());
      } catch (BadInputException bad) {
        throw bad.at(option);
      }
    }
  }
}
