package dev.joulebook.ingest.importing.gateways;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.CallOutcome;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.TokenCounts;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.ingest.importing.calls.Vocabulary.Key;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Call;
import java.time.ZoneId;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** LiteLLM's standard logging payloads, and the rows of its spend logs. */
final class LiteLlmFormat implements EntryFormat {
  private final Vocabulary names = new Vocabulary();
  private final Key id = names.key("id", "request_id");
  private final Key callType = names.key("call_type");
  private final Key model = names.key("model");
  private final Key group = names.key("model_group", "model");
  private final Key start = names.key("startTime");
  private final Key firstToken = names.key("completionStartTime");
  private final Key end = names.key("endTime");
  private final Key stream = names.key("stream");
  private final Key cacheHit = names.key("cache_hit");
  private final Key status = names.key("status", "metadata.status");
  private final Key finishReason = names.key("response.choices.finish_reason");
  private final Key error =
      names.key(
          "error_information.error_class",
          "metadata.error_information.error_class",
          "error_information.error_code",
          "metadata.error_information.error_code");
  private final TokenCounts.Keys tokens =
      new TokenCounts.Keys(
          names.key("prompt_tokens"),
          names.key("completion_tokens"),
          usage("prompt_tokens_details.cached_tokens"),
          usage("cache_creation_input_tokens"),
          usage("completion_tokens_details.reasoning_tokens"));

  private final CallMapping mapping;
  private final ZoneId zone;
  private final Key service;
  private final Key tenant;
  private final Key task;
  private final Key host;

  LiteLlmFormat(CallMapping mapping, ZoneId zone) {
    this.mapping = mapping;
    this.zone = zone;
    service = names.key(mapping.service());
    tenant =
        names.keyOr(
            mapping.tenant(),
            "metadata.user_api_key_team_alias",
            "metadata.user_api_key_team_id",
            "team_id");
    // The retries and fallbacks of one request share it.
    task = names.keyOr(mapping.task(), "trace_id", "session_id");
    host = names.key(mapping.host());
  }

  @Override
  public Vocabulary names() {
    return names;
  }

  @Override
  public Optional<Tally> ignored(Attributes entry) {
    if (entry.isTrue(cacheHit)) {
      return Optional.of(Tally.CACHE_HIT);
    }
    // It also logs tools, files, and requests that it refused before it chose a model.
    String type = requireNonNullElse(entry.text(callType), "completion");
    boolean generates =
        Stream.of("completion", "embedding", "responses", "messages", "generate")
            .anyMatch(type::contains);
    boolean other = !tokens.read(entry).isKnown() && !(generates && entry.has(group));
    return other && entry.has(start) ? Optional.of(Tally.IGNORED) : Optional.empty();
  }

  @Override
  public Call call(Attributes entry) {
    long sentAt = entry.time(start, zone);
    long endedAt = entry.time(end, zone);
    String own = entry.text(id);
    if (own == null) {
      throw Fields.missing("id or request_id");
    }
    CallOutcome outcome =
        "failure".equals(entry.text(status))
            ? CallOutcome.failure(entry.text(error))
            : CallOutcome.ofFinishReason(entry.text(finishReason));
    String name = mapping.serviceNamed(entry.text(entry.has(service) ? service : group));
    Call.Builder call =
        Call.builder(
            EntryFormat.requireService(name),
            EntryFormat.attemptId(own, outcome, endedAt),
            sentAt,
            endedAt);
    return EntryFormat.describe(call, tokens.read(entry), outcome, entry.text(task))
        .tenant(entry.text(tenant))
        .firstTokenAt(firstTokenAt(entry, sentAt, endedAt))
        .set("model", entry.text(model))
        .set("host", entry.text(host))
        .set("response_id", own)
        .build();
  }

  /** Where it saw no stream, LiteLLM writes the end in this field. */
  private @Nullable Long firstTokenAt(Attributes entry, long sentAt, long endedAt) {
    if (!entry.has(firstToken) || (entry.has(stream) && !entry.isTrue(stream))) {
      return null;
    }
    long at = entry.time(firstToken, zone);
    return at > sentAt && at < endedAt ? at : null;
  }

  private Key usage(String path) {
    return names.key(
        "metadata.usage_object." + path,
        "metadata.additional_usage_values." + path,
        "response.usage." + path);
  }
}
