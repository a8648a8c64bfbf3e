package dev.joulebook.ingest.importing.gateways;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.CallOutcome;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.TokenCounts;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.ingest.importing.calls.Vocabulary.Term;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Call;
import java.time.ZoneId;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** LiteLLM's standard logging payloads, and the rows of its spend logs. */
final class LiteLlmFormat implements EntryFormat {
  private final Vocabulary names = new Vocabulary();
  private final Term id = names.term("id", "request_id");
  private final Term callType = names.term("call_type");
  private final Term model = names.term("model");
  private final Term group = names.term("model_group", "model");
  private final Term start = names.term("startTime");
  private final Term firstToken = names.term("completionStartTime");
  private final Term end = names.term("endTime");
  private final Term stream = names.term("stream");
  private final Term cacheHit = names.term("cache_hit");
  private final Term status = names.term("status", "metadata.status");
  private final Term finishReason = names.term("response.choices.finish_reason");
  private final Term error =
      names.term(
          "error_information.error_class",
          "metadata.error_information.error_class",
          "error_information.error_code",
          "metadata.error_information.error_code");
  private final TokenCounts.Terms tokens =
      new TokenCounts.Terms(
          names.term("prompt_tokens"),
          names.term("completion_tokens"),
          usage("prompt_tokens_details.cached_tokens"),
          usage("cache_creation_input_tokens"),
          usage("completion_tokens_details.reasoning_tokens"));

  private final CallMapping mapping;
  private final ZoneId zone;
  private final Term service;
  private final Term tenant;
  private final Term task;
  private final Term host;

  LiteLlmFormat(CallMapping mapping, ZoneId zone) {
    this.mapping = mapping;
    this.zone = zone;
    service = names.term(mapping.service());
    tenant =
        names.termOr(
            mapping.tenant(),
            "metadata.user_api_key_team_alias",
            "metadata.user_api_key_team_id",
            "team_id");
    // The retries and fallbacks of one request share it.
    task = names.termOr(mapping.task(), "trace_id", "session_id");
    host = names.term(mapping.host());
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

  private Term usage(String path) {
    return names.term(
        "metadata.usage_object." + path,
        "metadata.additional_usage_values." + path,
        "response.usage." + path);
  }
}
