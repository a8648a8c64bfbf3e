package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Words;
import dev.joulebook.model.table.ColumnName;
import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one step of a task. Make one with {@link #builder}.
 *
 * @param task null where the request is a task of its own
 * @param fingerprint a hash of all but run and version; it orders events that conflict
 */
public record Request(
    String run,
    String id,
    @Nullable String task,
    int step,
    @Nullable Integer steps,
    int attempt,
    @ColumnName("class") @Nullable String workloadClass,
    Phase phase,
    @UnixNanos @Nullable Long scheduledAt,
    @UnixNanos long sentAt,
    @UnixNanos @Nullable Long firstTokenAt,
    @UnixNanos long endedAt,
    @Nullable Integer inputTokens,
    @Nullable Integer outputTokens,
    int firstChunkTokens,
    @Nullable Integer cachedTokens,
    @Nullable Integer reasoningTokens,
    Status status,
    @Nullable String error,
    @Nullable Boolean passed,
    int @Nullable [] chunkGapsUs,
    int version,
    long fingerprint)
    implements Event {

  public static final int MOST_GAPS = 500_000;

  public static Builder builder(String run, String id, long sentAt, long endedAt) {
    return new Builder(run, id, sentAt, endedAt);
  }

  public String taskOrId() {
    return task == null ? id : task;
  }

  public boolean isOk() {
    return status == Status.OK;
  }

  /** When the request was due where the load has a schedule, else when it was sent. */
  public long startedAt(boolean scheduled) {
    return scheduled && scheduledAt != null ? scheduledAt : sentAt;
  }

  /** Holds the defaults, and checks a request as a whole. */
  public static final class Builder {
    private static final int LONGEST_ERROR = 500;

    private final String run;
    private final String id;
    private final long sentAt;
    private final long endedAt;
    private @Nullable String task;
    private int step;
    private @Nullable Integer steps;
    private int attempt = 1;
    private @Nullable String workloadClass;
    private Phase phase = Phase.MEASURE;
    private @Nullable Long scheduledAt;
    private @Nullable Long firstTokenAt;
    private @Nullable Integer inputTokens;
    private @Nullable Integer outputTokens;
    private int firstChunkTokens = 1;
    private @Nullable Integer cachedTokens;
    private @Nullable Integer reasoningTokens;
    private Status status = Status.OK;
    private @Nullable String error;
    private @Nullable Boolean passed;
    private int @Nullable [] chunkGapsUs;
    private int version;

    private Builder(String run, String id, long sentAt, long endedAt) {
      this.run = run;
      this.id = id;
      this.sentAt = sentAt;
      this.endedAt = endedAt;
    }

    public Builder task(@Nullable String task, int step, @Nullable Integer steps) {
      this.task = id.equals(task) ? null : task;
      this.step = step;
      this.steps = steps;
      return this;
    }

    public Builder attempt(int attempt) {
      this.attempt = attempt;
      return this;
    }

    public Builder workloadClass(@Nullable String workloadClass) {
      this.workloadClass = workloadClass;
      return this;
    }

    public Builder phase(Phase phase) {
      this.phase = phase;
      return this;
    }

    public Builder scheduledAt(@Nullable Long scheduledAt) {
      this.scheduledAt = scheduledAt;
      return this;
    }

    public Builder firstTokenAt(@Nullable Long firstTokenAt) {
      this.firstTokenAt = firstTokenAt;
      return this;
    }

    public Builder tokens(@Nullable Integer input, @Nullable Integer output) {
      this.inputTokens = input;
      this.outputTokens = output;
      return this;
    }

    public Builder firstChunkTokens(int firstChunkTokens) {
      this.firstChunkTokens = firstChunkTokens;
      return this;
    }

    public Builder tokenDetails(@Nullable Integer cached, @Nullable Integer reasoning) {
      this.cachedTokens = cached;
      this.reasoningTokens = reasoning;
      return this;
    }

    public Builder outcome(Status status, @Nullable String error) {
      this.status = status;
      this.error = error == null ? null : Words.shorten(error, LONGEST_ERROR);
      return this;
    }

    public Builder passed(@Nullable Boolean passed) {
      this.passed = passed;
      return this;
    }

    public Builder chunkGapsUs(int @Nullable [] gaps) {
      this.chunkGapsUs = gaps == null || gaps.length == 0 ? null : gaps;
      return this;
    }

    public Builder version(int version) {
      this.version = version;
      return this;
    }

    public Request build() {
      check();
      long fingerprint =
          new Fingerprint()
              .add(id)
              .add(task)
              .add(step)
              .add(steps)
              .add(attempt)
              .add(workloadClass)
              .add(phase)
              .add(scheduledAt)
              .add(sentAt)
              .add(firstTokenAt)
              .add(endedAt)
              .add(inputTokens)
              .add(outputTokens)
              .add(firstChunkTokens)
              .add(cachedTokens)
              .add(reasoningTokens)
              .add(status)
              .add(error)
              .add(passed)
              .add(chunkGapsUs)
              .value();
      return new Request(
          run,
          id,
          task,
          step,
          steps,
          attempt,
          workloadClass,
          phase,
          scheduledAt,
          sentAt,
          firstTokenAt,
          endedAt,
          inputTokens,
          outputTokens,
          firstChunkTokens,
          cachedTokens,
          reasoningTokens,
          status,
          error,
          passed,
          chunkGapsUs,
          version,
          fingerprint);
    }

    private void check() {
      if (endedAt < sentAt) {
        throw new BadInputException("ended_at is before sent_at; take both from one clock");
      }
      if (firstTokenAt != null && (firstTokenAt < sentAt || firstTokenAt > endedAt)) {
        throw new BadInputException(
            "first_token_at is not between sent_at and ended_at; leave it out if no token came");
      }
      if (steps != null && step >= steps) {
        throw new BadInputException("step is not below steps; steps count from 0");
      }
      if (chunkGapsUs != null && chunkGapsUs.length > MOST_GAPS) {
        throw new BadInputException(
            BadInputException.Code.TOO_LARGE,
            "chunk_gaps_us has over " + MOST_GAPS + " entries; leave it out for this request");
      }
      int signs = 0;
      for (int i = 0; chunkGapsUs != null && i < chunkGapsUs.length; i++) {
        signs |= chunkGapsUs[i];
      }
      if (signs < 0) {
        throw new BadInputException("chunk_gaps_us has a negative gap; use a monotonic clock");
      }
    }
  }
}
