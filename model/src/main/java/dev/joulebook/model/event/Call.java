package dev.joulebook.model.event;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.event.FieldRules.Computed;
import dev.joulebook.model.event.FieldRules.Default;
import dev.joulebook.model.event.FieldRules.FreeText;
import dev.joulebook.model.event.FieldRules.Inferred;
import dev.joulebook.model.table.ColumnName;
import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/**
 * One attempt that a production service answered. Make one with {@link #builder}. The fields that
 * it shares with a {@link Request} mean the same.
 *
 * @param weight the calls that a sampled one stands for
 * @param responseId the server's name for its answer, by which a verdict may find it
 * @param inferSteps its source does not number steps, so they follow the order of the task's calls
 * @param revision 0 unless it was made from a span; it then grows each time its trace is settled
 * @param repeated it was made from a span, and another span of the trace stands for the same call
 * @param fingerprint a hash of what was sent; it orders events that conflict
 */
public record Call(
    String service,
    String id,
    @Nullable String tenant,
    @Nullable String model,
    @Nullable String host,
    @Default("1") double weight,
    @Nullable String task,
    @Default("0") int step,
    @AtLeast(1) @Nullable Integer steps,
    @Default("1") int attempt,
    @ColumnName("class") @Nullable String workloadClass,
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
    @Nullable String responseId,
    @Default("false") boolean inferSteps,
    int version,
    @Computed int revision,
    @Computed boolean repeated,
    @Computed long fingerprint)
    implements FlatEvent {
  private static final EventSchema SCHEMA = EventSchema.of(Call.class);
  static final int[] HASHED = SCHEMA.fields().stream().mapToInt(EventField::position).toArray();

  public static Builder builder(String service, String id, long sentAt, long endedAt) {
    return new Builder(service, id, sentAt, endedAt);
  }

  public String taskOrId() {
    return task == null ? id : task;
  }

  /** As a run would have it, with limits that count from its schedule or else from its sending. */
  public Request asRequest() {
    return asRequest(step, steps, attempt);
  }

  /** The same, at this place in its task. */
  public Request asRequest(int atStep, @Nullable Integer ofSteps, int atAttempt) {
    return new Request(
        service,
        id,
        task,
        atStep,
        ofSteps,
        atAttempt,
        workloadClass,
        Phase.MEASURE,
        scheduledAt == null ? sentAt : scheduledAt,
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
        null,
        version,
        fingerprint);
  }

  static Call complete(EventSchema.Values values) {
    CallFields.dropOwnTask(values);
    CallFields.inferStatus(values);
    Fingerprint fingerprint = new Fingerprint();
    for (int position : HASHED) {
      fingerprint.add(values.get(position));
    }
    Call call =
        values
            .set("revision", 0)
            .set("repeated", false)
            .set("fingerprint", fingerprint.value())
            .toRecord(Call.class);
    CallFields.check(call.weight, call.sentAt, call.firstTokenAt, call.endedAt);
    CallFields.checkStep(call.step, call.steps);
    return call;
  }

  /** Starts from the defaults. Its values are checked as those of a JSON event are. */
  public static final class Builder {
    private final @Nullable Object[] sent = SCHEMA.newRow();

    private Builder(String service, String id, long sentAt, long endedAt) {
      set("service", service).set("id", id).set("sent_at", sentAt).set("ended_at", endedAt);
    }

    public Builder tenant(@Nullable String tenant) {
      return set("tenant", tenant);
    }

    public Builder task(@Nullable String task) {
      return set("task", task);
    }

    public Builder firstTokenAt(@Nullable Long firstTokenAt) {
      return set("first_token_at", firstTokenAt);
    }

    public Builder tokens(@Nullable Integer input, @Nullable Integer output) {
      return set("input_tokens", input).set("output_tokens", output);
    }

    public Builder outcome(Status status, @Nullable String error) {
      return set("status", status.name()).set("error", error);
    }

    /** Any field, by its name in an event. */
    public Builder set(String field, @Nullable Object value) {
      sent[SCHEMA.requirePosition(field)] = value;
      return this;
    }

    public Call build() {
      return complete(SCHEMA.read(sent.clone()));
    }
  }
}
