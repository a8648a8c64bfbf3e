package dev.joulebook.cli.query;

import dev.joulebook.cli.decisions.JudgingOptions;
import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.FormatOption;
import dev.joulebook.cli.terminal.Headlines;
import dev.joulebook.dashboards.answers.RunList;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "runs",
    description = "List runs with their load, configuration and headline figures.")
public final class RunsCommand implements Runnable {
  @Option(
      names = "--where",
      paramLabel = "KEY=VALUE",
      description =
          "Only runs with this value of a contract key, a param, state or flag; * stands for any text. Repeat a key to allow several values.")
  List<String> conditions = new ArrayList<>();

  @Option(
      names = "--sort",
      paramLabel = "KEY",
      split = ",",
      description =
          "Order by a column of --format csv, a contract key or a param; -KEY or KEY:desc descends (default: oldest first).")
  List<String> sort = new ArrayList<>();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Only the first N; without --sort, the newest N.")
  @Nullable Integer limit;

  @Mixin FormatOption output;
  @Mixin CommonOptions common;

  @Override
  public void run() {
    try (Database database = common.database()) {
      RunSelection where = JudgingOptions.where(conditions, RunList.keys(database));
      new Headlines(database, common.out()).print(new RunList(where, sort, limit), output.format);
    }
  }
}
