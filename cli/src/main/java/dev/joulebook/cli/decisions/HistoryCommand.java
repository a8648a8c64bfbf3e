package dev.joulebook.cli.decisions;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.dashboards.answers.HistoryAnswer;
import dev.joulebook.dashboards.answers.RunSelection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "history",
    description = "Find the runs at which a point's figures shifted, and what changed with them.")
public final class HistoryCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "CURVE",
      arity = "0..*",
      description = "A name, or a part of it that no other has. Without one, search every curve.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "KEY=VALUE",
      description = "Only the points that have a run with this value; * stands for any text.")
  List<String> conditions = new ArrayList<>();

  @Mixin AnswerOptions answer;
  @Mixin CommonOptions common;

  @Override
  public Integer call() {
    RunSelection where = JudgingOptions.where(conditions, RunSelection::runKey);
    return answer.print(
        common,
        database -> {
          List<String> curves =
              names.stream().map(name -> RunSelection.curveNamed(database, name)).toList();
          return HistoryAnswer.of(
              database,
              curves.isEmpty() ? where : RunSelection.ALL.and("curve", curves).and(where));
        });
  }
}
