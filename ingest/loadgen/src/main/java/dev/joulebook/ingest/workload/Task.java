package dev.joulebook.ingest.workload;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Requests that follow one another, and succeed or fail together.
 *
 * @param check judges the last step's answer
 * @param dueNanos from the start of the phase; only open and trace loads heed it
 */
public record Task(
    @Nullable String workloadClass, List<Step> steps, @Nullable AnswerCheck check, long dueNanos) {
  /**
   * One request.
   *
   * @param withHistory whether the task's earlier prompts and answers go before these messages
   * @param pauseNanos thinking or tool time before it
   * @param promptTokens the length that was asked for, where the prompt is made up
   */
  public record Step(
      List<Message> messages,
      int outputTokens,
      boolean withHistory,
      long pauseNanos,
      @Nullable Integer promptTokens) {
    public Step(List<Message> messages, int outputTokens, boolean withHistory, long pauseNanos) {
      this(messages, outputTokens, withHistory, pauseNanos, null);
    }
  }

  Task dueAt(long nanos) {
    return new Task(workloadClass, steps, check, nanos);
  }

  /** With only this share of the first answer's tokens. */
  public Task withFirstAnswerCut(double share) {
    List<Step> cut = new ArrayList<>(steps);
    Step first = steps.get(0);
    cut.set(
        0,
        new Step(
            first.messages(),
            (int) Math.ceil(first.outputTokens() * share),
            first.withHistory(),
            first.pauseNanos(),
            first.promptTokens()));
    return new Task(workloadClass, cut, check, dueNanos);
  }
}
