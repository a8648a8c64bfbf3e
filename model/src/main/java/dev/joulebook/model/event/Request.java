package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.event.FieldRules.Computed;
import dev.joulebook.model.event.FieldRules.Default;
import dev.joulebook.model.event.FieldRules.FreeText;
import dev.joulebook.model.event.FieldRules.Inferred;
import dev.joulebook.model.table.ColumnName;
import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one step of a task. Make one with {@link #builder}.
 *
 * @param task null where the request is a task of its own
 * @param fingerprint a hash of all but run and version; it orders events that conflict. Files store
 *     it, so a new column is nullable and goes last, where a null leaves the hash as it was
 */
public record Request(
    String run,
    String id,
    @Nullable String task,
    @Default("0") int step,
    @AtLeast(1) @Nullable Integer steps,
    @Default("1") int attempt,
    @ColumnName("class") @Nullable String workloadClass,
    @Default("measure") Phase phase,
    @UnixNanos @Nullable Long scheduledAt,
    @UnixNanos long sentAt,
    @UnixNanos @Nullable Long firstTokenAt,
    @UnixNanos long endedAt,
    @Nullable Integer inputTokens,
    @Nullable Integer outputTokens,
    @Default("1") int firstChunkTokens,
    @Nullable Integer cachedTokens,
    @Nullable Integer reasoningTokens,
    @Inferred Status status,
    @FreeText(longest = CallFields.LONGEST_ERROR) @Nullable String error,
    @Nullable Boolean passed,
    int @Nullable [] chunkGapsUs,
    int version,
    @Computed long fingerprint)
    implements Event {

  public static final int MOST_GAPS = 500_000;

  private static final EventSchema SCHEMA = EventSchema.of(Request.class);
  static final int[] HASHED =
      SCHEMA.fields().stream()
          .filter(field -> !field.name().equals("run") && !field.name().equals("version"))
          .mapToInt(EventField::position)
          .toArray();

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

  static Request read(Fields fields) {
    return complete(SCHEMA.read(fields));
  }

  /** Gives each request one spelling, hashes it, and checks it as a whole. */
  static Request complete(EventSchema.Values values) {
    CallFields.dropOwnTask(values);
    CallFields.inferStatus(values);
    if (values.get("chunk_gaps_us") instanceof int[] gaps && gaps.length == 0) {
      values.set("chunk_gaps_us", null);
    }
    Fingerprint fingerprint = new Fingerprint();
    for (int position : HASHED) {
      fingerprint.add(values.get(position));
    }
    Request request = values.set("fingerprint", fingerprint.value()).toRecord(Request.class);
    request.check();
    return request;
  }

  private void check() {
    CallFields.checkOrder(sentAt, firstTokenAt == null ? sentAt : firstTokenAt, endedAt);
    CallFields.checkStep(step, steps);
    if (chunkGapsUs != null) {
      checkGaps(chunkGapsUs);
    }
  }

  static void checkGaps(int[] gapsUs) {
    if (gapsUs.length > MOST_GAPS) {
      throw new BadInputException(
          BadInputException.Code.TOO_LARGE,
          "chunk_gaps_us has over " + MOST_GAPS + " entries; leave it out for this request");
    }
    int signs = 0;
    for (int gap : gapsUs) {
      signs |= gap;
    }
    if (signs < 0) {
      throw new BadInputException("chunk_gaps_us has a negative gap; use a monotonic clock");
    }
  }

  /** Starts from the defaults. A column needs a method here only if Java code sets it. */
  public static final class Builder {
    private final EventSchema.Values values = SCHEMA.defaults().set("status", Status.OK);

    private Builder(String run, String id, long sentAt, long endedAt) {
      values.set("run", run).set("id", id).set("sent_at", sentAt).set("ended_at", endedAt);
    }

    public Builder task(@Nullable String task, int step, @Nullable Integer steps) {
      return set("task", task).set("step", step).set("steps", steps);
    }

    public Builder attempt(int attempt) {
      return set("attempt", attempt);
    }

    public Builder workloadClass(@Nullable String workloadClass) {
      return set("class", workloadClass);
    }

    public Builder phase(Phase phase) {
      return set("phase", phase);
    }

    public Builder scheduledAt(@Nullable Long scheduledAt) {
      return set("scheduled_at", scheduledAt);
    }

    public Builder firstTokenAt(@Nullable Long firstTokenAt) {
      return set("first_token_at", firstTokenAt);
    }

    public Builder tokens(@Nullable Integer input, @Nullable Integer output) {
      return set("input_tokens", input).set("output_tokens", output);
    }

    public Builder firstChunkTokens(int firstChunkTokens) {
      return set("first_chunk_tokens", firstChunkTokens);
    }

    public Builder tokenDetails(@Nullable Integer cached, @Nullable Integer reasoning) {
      return set("cached_tokens", cached).set("reasoning_tokens", reasoning);
    }

    public Builder outcome(Status status, @Nullable String error) {
      return set("status", status)
          .set("error", error == null ? null : Words.shorten(error, CallFields.LONGEST_ERROR));
    }

    public Builder passed(@Nullable Boolean passed) {
      return set("passed", passed);
    }

    public Builder chunkGapsUs(int @Nullable [] gaps) {
      return set("chunk_gaps_us", gaps);
    }

    public Builder version(int version) {
      return set("version", version);
    }

    public Request build() {
      return complete(values);
    }

    private Builder set(String column, @Nullable Object value) {
      values.set(column, value);
      return this;
    }
  }
}
