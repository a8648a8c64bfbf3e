package dev.joulebook.cli.decisions;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.dashboards.answers.CurveAnswer;
import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.RunSelection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "curve",
    description =
        "Show a curve's points, and name the fastest, cheapest and most frugal that meet the SLO.")
public final class CurveCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "CURVE",
      arity = "0..*",
      description = "A name, or a part of it that no other has. Without one, list the curves.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--by",
      paramLabel = "KEY",
      description =
          "Go along this contract key or param, such as power_cap_watts, instead of load.")
  @Nullable String axis;

  @Mixin JudgingOptions judging;

  @Option(
      names = "--speed",
      paramLabel = "NAME",
      description =
          "Per-user speed: system (tokens/s over users; the default), tpot-p50 or tpot-p90 (1000 over that TPOT).")
  String speed = "system";

  @Option(
      names = "--host-watts",
      paramLabel = "W",
      description = "Show energy at gpu with this much host power added, as a what-if.")
  @Nullable String hostWatts;

  @Mixin AnswerOptions answer;
  @Mixin CommonOptions common;

  @Override
  public Integer call() {
    Judging limits = judging.judging();
    CurveAnswer.Speed perUser = CurveAnswer.Speed.named(speed);
    Double watts = JudgingOptions.amount("--host-watts", hostWatts, 1e7);
    return answer.print(
        common,
        database -> {
          UnaryOperator<String> keys = RunSelection.runKeys(database);
          RunSelection where = judging.where(keys);
          CurveAnswer.Options options =
              new CurveAnswer.Options(
                  limits, axis == null ? null : keys.apply(axis), perUser, watts);
          if (!names.isEmpty()) {
            List<String> curves =
                names.stream().map(name -> RunSelection.curveNamed(database, name)).toList();
            return CurveAnswer.of(
                database, RunSelection.ALL.and("curve", curves).and(where), options);
          }
          return axis == null && where.equals(RunSelection.ALL)
              ? CurveAnswer.ofAll(database, options)
              : CurveAnswer.of(database, where, options);
        });
  }
}
