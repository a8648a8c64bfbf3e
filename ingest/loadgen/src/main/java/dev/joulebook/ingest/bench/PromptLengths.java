package dev.joulebook.ingest.bench;

import dev.joulebook.ingest.load.Attempt;
import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.Numbers;
import java.util.Optional;

/** Holds the prompts' lengths, as the server counts them, against those that were asked for. */
final class PromptLengths {
  private static final double MOST_SHARE_OFF = 0.25;

  /** A chat template alone adds about this much. */
  private static final double MOST_TOKENS_OFF = 20;

  private long prompts;
  private long asked;
  private long counted;

  void add(Attempt attempt) {
    Task.Step step = attempt.task().steps().get(attempt.step());
    Integer wanted = step.promptTokens();
    Integer usage = attempt.reply().usage().input();
    // A later turn holds its history too, and a count of zero is a placeholder.
    if (wanted != null
        && usage != null
        && usage > 0
        && (attempt.step() == 0 || !step.withHistory())) {
      prompts++;
      asked += wanted;
      counted += usage;
    }
  }

  /** The message of the flag, if one is due. */
  Optional<String> mismatch() {
    if (Math.abs(counted - asked) <= Math.max(MOST_SHARE_OFF * asked, MOST_TOKENS_OFF * prompts)) {
      return Optional.empty();
    }
    return Optional.of(
        "The server counted %s tokens a prompt where %s were asked for, so the dataset's name misstates the work; %s."
            .formatted(
                Numbers.rounded(counted / (double) prompts),
                Numbers.rounded(asked / (double) prompts),
                counted > asked
                    ? "pass the model's --tokenizer, or use --api completions to go without the chat template"
                    : "check that the server does not truncate prompts, and pass the model's --tokenizer"));
  }
}
