package dev.joulebook.cli.decisions;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.dashboards.answers.CompareAnswer;
import dev.joulebook.dashboards.answers.Gate;
import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.model.BadInputException;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description = "Score B against the baseline A, on points of matching workload and load.")
public final class CompareCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "A",
      description = "A curve or a run; with --by, a value of that key.")
  String a = "";

  @Parameters(index = "1", paramLabel = "B", description = "Likewise.")
  String b = "";

  @Option(
      names = "--by",
      paramLabel = "KEY",
      description = "Take the sides by this contract key, such as engine; * stands for any text.")
  @Nullable String key;

  @Option(
      names = "--published",
      description =
          "Compare published results; --by (default: round) and --where name their columns.")
  boolean published;

  @Mixin JudgingOptions judging;

  @Option(
      names = "--long-prompt",
      paramLabel = "TOKENS",
      description = "The least prompt whose prefill counts as long (default: 2048).")
  @Nullable Integer longPromptTokens;

  @Option(
      names = "--fail-on-regression",
      paramLabel = "PCT",
      description =
          "Exit with 3 unless B is shown to be at most this much worse, at every point of A.")
  @Nullable String gate;

  @Option(
      names = "--metric",
      paramLabel = "NAME[=PCT]",
      split = ",",
      description =
          "Gate these, such as throughput=3,ttft_p95=10, in place of throughput, goodput, success rate and the median TTFT and TPOT.")
  List<String> metrics = new ArrayList<>();

  @Mixin AnswerOptions answer;
  @Mixin CommonOptions common;

  @Override
  public Integer call() {
    Double gatePct = JudgingOptions.amount("--fail-on-regression", gate, 1e6);
    CompareAnswer.Options options =
        new CompareAnswer.Options(judging.judging(), longPromptTokens, gate(gatePct));
    if (longPromptTokens != null && longPromptTokens < 1) {
      throw new BadInputException("--long-prompt must be at least 1");
    }
    if (published) {
      if (!options.judging().equals(Judging.AS_DECLARED)
          || longPromptTokens != null
          || !metrics.isEmpty()) {
        throw new BadInputException(
            "published results have no requests or meters; leave out --slo, --boundary, --metric and --long-prompt");
      }
      String column = RunSelection.publishedKey(requireNonNullElse(key, "round"));
      RunSelection where = judging.where(RunSelection::publishedKey);
      return answer.print(
          common,
          database ->
              CompareAnswer.ofPublished(
                  database,
                  RunSelection.ALL.and(column, List.of(a)).and(where),
                  RunSelection.ALL.and(column, List.of(b)).and(where),
                  gatePct));
    }
    return answer.print(
        common,
        database -> CompareAnswer.of(database, side(database, a), side(database, b), options));
  }

  private @Nullable Gate gate(@Nullable Double gatePct) {
    Map<String, Double> chosen = new LinkedHashMap<>();
    for (String metric : metrics) {
      String[] parts = metric.split("=", 2);
      String name = Gate.metric(parts[0]);
      Double pct =
          parts.length == 1 ? gatePct : JudgingOptions.amount("--metric " + name, parts[1], 1e6);
      if (pct == null) {
        throw new BadInputException(
            "--metric %1$s has no threshold; write %1$s=5, or add --fail-on-regression"
                .formatted(name));
      }
      if (chosen.put(name, pct) != null) {
        throw new BadInputException("--metric names " + name + " twice; keep one");
      }
    }
    return gatePct == null && chosen.isEmpty() ? null : new Gate(gatePct, chosen);
  }

  private RunSelection side(Database database, String typed) {
    return (key == null
            ? RunSelection.curveOrRun(database, typed)
            : RunSelection.ALL.and(RunSelection.runKeys(database).apply(key), List.of(typed)))
        .and(judging.where(RunSelection.runKeys(database)));
  }
}
