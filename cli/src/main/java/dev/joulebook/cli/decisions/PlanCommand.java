package dev.joulebook.cli.decisions;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.HistoryOptions;
import dev.joulebook.warehouse.history.ServicePeriod;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "plan",
    description =
        "Size and cost the candidates of a plan file, and say whether to keep, upgrade or buy.")
public final class PlanCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      description = "Workload, demand and candidates in YAML; examples/plan.yaml shows how.")
  Path file = Path.of("");

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description =
          "Take the demand and the token lengths from this service's history, and its SLO unless the file has one.")
  @Nullable String service;

  @Mixin HistoryOptions history;
  @Mixin AnswerOptions answer;
  @Mixin CommonOptions common;

  @Override
  public Integer call() {
    String name = service;
    if (name == null) {
      history.refuseWithout("--service");
      return answer.print(common, database -> PlanFile.answer(database, file));
    }
    return answer.print(
        common,
        database ->
            new ServicePlan(database, ServicePeriod.of(database, name, history.from, history.to))
                .answer(file));
  }
}
