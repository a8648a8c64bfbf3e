package dev.joulebook.model.live;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.event.Status;
import org.jspecify.annotations.Nullable;

/**
 * What the live job keeps of a call or a span. Ids are hashed, since it holds many of them.
 *
 * @param shard the same for all spans of a trace
 * @param parent {@link #NO_PARENT} for a root, and for a call that was sent as one
 * @param inTask other calls may belong to its task
 */
public record LiveCall(
    String service,
    int shard,
    long id,
    long parent,
    boolean modelCall,
    boolean hasUsage,
    boolean inTask,
    double weight,
    long scheduledAt,
    long sentAt,
    @Nullable Long firstTokenAt,
    long endedAt,
    @Nullable Integer outputTokens,
    int firstChunkTokens,
    boolean ok,
    @Nullable Boolean passed) {
  public static final long NO_PARENT = 0;

  /** Traces share keys, so that none needs state and a timer of its own. */
  private static final int SHARDS = 64;

  public static LiveCall of(Call call) {
    long id = new Fingerprint().add(call.service()).add(call.id()).value();
    return new LiveCall(
        call.service(),
        Math.floorMod(id, SHARDS),
        id,
        NO_PARENT,
        true,
        true,
        call.task() != null,
        call.weight(),
        requireNonNullElse(call.scheduledAt(), call.sentAt()),
        call.sentAt(),
        call.firstTokenAt(),
        call.endedAt(),
        call.outputTokens(),
        call.firstChunkTokens(),
        call.status() == Status.OK,
        call.passed());
  }

  public static LiveCall of(Span span) {
    long trace = new Fingerprint().add(span.trace()).value();
    return new LiveCall(
        span.service(),
        Math.floorMod(trace, SHARDS),
        new Fingerprint().add(trace).add(span.id()).value(),
        span.parent() == null ? NO_PARENT : new Fingerprint().add(trace).add(span.parent()).value(),
        span.modelCall(),
        span.hasUsage(),
        span.task() != null,
        span.weight(),
        span.sentAt(),
        span.sentAt(),
        span.firstTokenAt(),
        span.endedAt(),
        span.outputTokens(),
        1,
        span.status() == Status.OK,
        span.passed());
  }

  /** As a task of its own, with only what judging needs. */
  public Request asRequest() {
    return new Request(
        service,
        "",
        null,
        0,
        null,
        1,
        null,
        Phase.MEASURE,
        scheduledAt,
        sentAt,
        firstTokenAt,
        endedAt,
        null,
        outputTokens,
        firstChunkTokens,
        null,
        null,
        ok ? Status.OK : Status.ERROR,
        null,
        passed,
        null,
        0,
        0);
  }
}
