package dev.joulebook.ingest.bench;

import static java.util.Objects.requireNonNull;

import dev.joulebook.ingest.importing.Tokenizer;
import dev.joulebook.ingest.load.Attempt;
import dev.joulebook.ingest.load.Reply;
import dev.joulebook.ingest.openai.Target;
import dev.joulebook.ingest.workload.AnswerCheck;
import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.ChunkGaps;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.result.FlagCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns one run's attempts into events. Counting and checking happen here, away from the loop that
 * times.
 */
final class Recorder {
  private static final double CHARS_PER_TOKEN = 4;
  private static final int QUOTED_CHARS = 24;

  private final String run;
  private final Target target;
  private final @Nullable Tokenizer tokenizer;
  private long requests;
  private long ok;
  private long failed;
  private long outputTokens;
  private long estimated;
  private long unexplained;
  private long checked;
  private long passed;
  private final PromptLengths prompts = new PromptLengths();

  Recorder(String run, Target target, @Nullable Tokenizer tokenizer) {
    this.run = run;
    this.target = target;
    this.tokenizer = tokenizer;
  }

  Request record(Attempt attempt) {
    Reply reply = attempt.reply();
    Task task = attempt.task();
    boolean isOk = reply.status() == Status.OK;
    boolean measured = attempt.phase() == Phase.MEASURE;
    int output = outputTokens(reply);
    TokenTiming timing =
        reply.firstTokenAt() == null
            ? null
            : new TokenTiming(reply, output, isCounted(reply), tokenizer);
    int[] gapsUs = timing == null ? null : timing.gapsUs();
    AnswerCheck check = isOk && attempt.step() == task.steps().size() - 1 ? task.check() : null;
    Boolean right = check == null ? null : check.passes(reply.output().answer());
    requests++;
    if (measured) {
      ok += isOk ? 1 : 0;
      failed += isOk ? 0 : 1;
      outputTokens += isOk ? output : 0;
      estimated +=
          isOk && tokenizer == null && (reply.usage().input() == null || !isCounted(reply)) ? 1 : 0;
      unexplained += isOk && timing != null && timing.isUnexplained() ? 1 : 0;
      prompts.add(attempt);
      checked += right == null ? 0 : 1;
      passed += Objects.equals(right, true) ? 1 : 0;
    }
    long endedAt = timing == null ? reply.endedAt() : timing.endedAt();
    return Request.builder(run, attempt.call().id(), reply.sentAt(), endedAt)
        .task(
            attempt.taskId(), attempt.step(), task.steps().size() > 1 ? task.steps().size() : null)
        .attempt(attempt.number())
        .workloadClass(task.workloadClass())
        .phase(attempt.phase())
        .scheduledAt(attempt.scheduledAt())
        .firstTokenAt(reply.firstTokenAt())
        .tokens(inputTokens(attempt), output)
        .firstChunkTokens(timing == null ? 1 : timing.firstChunkTokens())
        .tokenDetails(reply.usage().cached(), reply.usage().reasoning())
        .outcome(reply.status(), reply.error() == null ? null : storable(reply.error(), attempt))
        .passed(right)
        .chunkGapsUs(gapsUs == null || gapsUs.length > Request.MOST_GAPS ? null : gapsUs)
        .build();
  }

  /** What is known once the requests are in. A run that was cut short gets no end. */
  List<Event> conclusion(boolean whole) {
    List<Event> events = new ArrayList<>();
    if (checked > 0) {
      events.add(
          new RunDeclaration(
              run, Contract.EMPTY.with(ContractKey.ACCURACY, passed / (double) checked), 0, false));
    }
    if (estimated > 0) {
      events.add(
          FlagCode.ESTIMATED_TOKENS.on(
              run,
              "The server gave no usage for %s, whose tokens are estimated from chunks and characters; pass --tokenizer."
                  .formatted(Words.count(estimated, "answer"))));
    }
    if (ChunkGaps.matters(unexplained, ok)) {
      events.add(
          FlagCode.TPOT_GAPS_DISAGREE.on(
              run,
              "For %d of %s the server counted far more tokens than it streamed, without saying why, so TPOT is uncertain; %s."
                  .formatted(
                      unexplained,
                      Words.count(ok, "answer"),
                      tokenizer == null
                          ? "have it stream or count its reasoning, or pass --tokenizer"
                          : "have it stream or count its reasoning, and check --tokenizer")));
    }
    prompts
        .mismatch()
        .ifPresent(message -> events.add(FlagCode.PROMPT_LENGTH_MISMATCH.on(run, message)));
    if (whole) {
      events.add(new RunEnd(run, requests, 0));
    }
    return events;
  }

  long measured() {
    return ok + failed;
  }

  String tally(double seconds) {
    return "%d ok, %d failed, %d tok/s"
        .formatted(ok, failed, Math.round(outputTokens / Math.max(seconds, 1)));
  }

  /** A count of zero beside output is a placeholder, not a count. */
  private static boolean isCounted(Reply reply) {
    Integer usage = reply.usage().output();
    return usage != null && (usage > 0 || reply.output().chunks().withText() == 0);
  }

  private int outputTokens(Reply reply) {
    if (isCounted(reply)) {
      return requireNonNull(reply.usage().output());
    }
    // The whole text at once: chunk by chunk, a tokenizer splits words that the model did not.
    if (tokenizer != null) {
      return tokenizer.count(reply.output().generated());
    }
    return reply.firstTokenAt() != null
        ? reply.output().chunks().withText()
        : estimate(reply.output().chunks().chars());
  }

  private int inputTokens(Attempt attempt) {
    Integer usage = attempt.reply().usage().input();
    if (usage != null) {
      return usage;
    }
    return attempt.call().messages().stream()
        .mapToInt(
            message ->
                tokenizer == null
                    ? estimate(message.content().length())
                    : tokenizer.count(message.content()))
        .sum();
  }

  /** Prompts are never stored, and servers quote them in errors. */
  private String storable(String error, Attempt attempt) {
    String text = Words.shorten(target.withoutSecrets(error), 300);
    List<String> prompts =
        attempt.call().messages().stream()
            .map(message -> message.content().strip())
            .filter(each -> each.length() >= 8)
            .toList();
    for (int at = 0; at + 8 <= text.length(); at++) {
      String window = text.substring(at, Math.min(at + QUOTED_CHARS, text.length()));
      // Every eighth window is enough to find a long quotation, and keeps a long prompt cheap.
      boolean searched = at % 8 == 0 && window.length() == QUOTED_CHARS;
      if (prompts.stream()
          .anyMatch(
              prompt ->
                  window.startsWith(prompt.substring(0, Math.min(prompt.length(), 12)))
                      || (searched && prompt.contains(window)))) {
        return text.substring(0, searched ? Math.max(0, at - 8) : at) + "[the prompt]";
      }
    }
    return text;
  }

  private static int estimate(int chars) {
    return (int) Math.ceil(chars / CHARS_PER_TOKEN);
  }
}
