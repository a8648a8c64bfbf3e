package dev.joulebook.cli.decisions;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.dashboards.answers.CheckAnswer;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.rules.ShippedRules;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Check a curve against a rule set; exit with 3 if it fails.")
public final class CheckCommand implements Callable<Integer> {
  @Parameters(paramLabel = "CURVE", description = "A name, or a part of it that no other has.")
  String curve = "";

  @Option(
      names = "--rules",
      paramLabel = "NAME",
      required = true,
      description = "endpoints-0.7, endpoints-1.0, or a YAML or JSON file of your own.")
  String rules = "";

  @Mixin AnswerOptions answer;
  @Mixin CommonOptions common;

  @Override
  public Integer call() {
    if (ShippedRules.NAMES.contains(rules)) {
      return answer.print(
          common,
          database ->
              CheckAnswer.ofShipped(database, RunSelection.curveNamed(database, curve), rules));
    }
    if (!Files.exists(Path.of(rules))) {
      throw new BadInputException(
          "--rules %s is neither a file nor one of %s"
              .formatted(Words.quote(rules), String.join(", ", ShippedRules.NAMES)));
    }
    Map<String, Object> definition = RuleFile.read(Path.of(rules));
    return answer.print(
        common,
        database -> CheckAnswer.of(database, RunSelection.curveNamed(database, curve), definition));
  }
}
