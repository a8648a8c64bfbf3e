package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.FieldRules.Default;
import dev.joulebook.model.event.FieldRules.FreeText;
import dev.joulebook.model.event.FieldRules.Inferred;
import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/**
 * What Joulebook keeps of an OpenTelemetry span. Settling a trace decides which of its spans are
 * {@link Call}s. Make one with {@link #builder}.
 *
 * @param id unique within its trace
 * @param modelCall false for a span that is kept only for its place in the trace, or for the
 *     tenant, task or verdict that it lends
 * @param passed false if any evaluation on it failed
 */
public record Span(
    String service,
    String trace,
    String id,
    @Nullable String parent,
    @Default("true") boolean modelCall,
    @Nullable String tenant,
    @Nullable String model,
    @Nullable String host,
    @Default("1") double weight,
    @Nullable String task,
    @UnixNanos long sentAt,
    @UnixNanos @Nullable Long firstTokenAt,
    @UnixNanos long endedAt,
    @Nullable Integer inputTokens,
    @Nullable Integer outputTokens,
    @Nullable Integer cachedTokens,
    @Nullable Integer reasoningTokens,
    @Inferred Status status,
    @FreeText(longest = CallFields.LONGEST_ERROR) @Nullable String error,
    @Nullable Boolean passed,
    @Nullable String responseId)
    implements FlatEvent {
  /** Spans of a trace that lie further apart than this are not taken to be nested. */
  public static final long SKEW_NANOS = 600 * Times.SECOND;

  private static final int LONGEST_ID = 64;
  private static final EventSchema SCHEMA = EventSchema.of(Span.class);

  public static Builder builder(
      String service, String trace, String id, long sentAt, long endedAt) {
    return new Builder()
        .set("service", service)
        .set("trace", trace)
        .set("id", id)
        .set("sent_at", sentAt)
        .set("ended_at", endedAt);
  }

  public boolean hasUsage() {
    return modelCall && (inputTokens != null || outputTokens != null);
  }

  static Span complete(EventSchema.Values values) {
    CallFields.inferStatus(values);
    Span span = values.toRecord(Span.class);
    CallFields.check(span.weight, span.sentAt, span.firstTokenAt, span.endedAt);
    if (span.trace.length() > LONGEST_ID || span.id.length() > LONGEST_ID) {
      throw new BadInputException(
          "trace or id is over 64 characters; give OpenTelemetry's ids in hexadecimal");
    }
    return span;
  }

  /** Starts from the defaults. Its values are checked as those of a JSON event are. */
  public static final class Builder {
    private final @Nullable Object[] sent = SCHEMA.newRow();

    private Builder() {}

    /** A field by its name in an event. A time is a Long, a count an Integer, a status its name. */
    public Builder set(String field, @Nullable Object value) {
      sent[SCHEMA.requirePosition(field)] = value;
      return this;
    }

    public Span build() {
      return complete(SCHEMA.read(sent.clone()));
    }
  }
}
