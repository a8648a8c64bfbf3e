package dev.joulebook.cli.decisions;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.FormatOption;
import dev.joulebook.cli.terminal.AnswerPage;
import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.warehouse.Database;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that print an answer. */
final class AnswerOptions {
  private static final int GATE_FAILED = 3;

  @Mixin FormatOption output;

  @Option(
      names = "--part",
      paramLabel = "NAME",
      order = 81,
      description = "Print one table of the answer; csv and json print only one.")
  @Nullable String part;

  @Option(
      names = "--sql",
      order = 82,
      description = "Print the queries that give the answer's rows, instead of the answer.")
  boolean sql;

  /** Prints the answer, and returns the exit status. */
  int print(CommonOptions common, Function<Database, Answer> question) {
    Answer answer;
    try (Database database = common.open()) {
      answer = question.apply(database);
    }
    AnswerPage page = new AnswerPage(common.out(), common.spec.commandLine().getErr());
    if (sql) {
      page.printQueries(answer);
    } else {
      page.print(answer, output.format, part);
    }
    return answer.failed() ? GATE_FAILED : 0;
  }
}
