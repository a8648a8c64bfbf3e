package dev.joulebook.ingest.importing.gateways;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.CallOutcome;
import dev.joulebook.ingest.importing.calls.ContentIds;
import dev.joulebook.ingest.importing.calls.FirstToken;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.TokenCounts;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.ingest.importing.calls.Vocabulary.Term;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Status;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;

/** The access log of Envoy AI Gateway, with the keys that its manual gives. */
final class EnvoyFormat implements EntryFormat {
  /**
   * Envoy's response flags for an upstream, an idle stream or a whole stream that took too long.
   */
  private static final Set<String> TIMEOUTS = Set.of("UT", "SI", "DT", "UMSDR");

  /** Those for an upstream that broke off, and for a client that left. */
  private static final Set<String> BREAKS = Set.of("UC", "UR", "UPE", "LR");

  private static final Set<String> DEPARTURES = Set.of("DC", "DR");

  private final Vocabulary names = new Vocabulary();
  private final Term id = names.term("x-request-id", "request_id");
  private final Term requested = names.term("gen_ai.request.model", "gen_ai.response.model");
  private final Term model =
      names.term("gen_ai.response.model", "gen_ai.request.model_override", "gen_ai.request.model");
  private final Term start = names.term("start_time");
  private final Term durationMs = names.term("duration");
  private final Term ttftMs = names.term("token_latency_ttft");
  private final Term code = names.term("response_code");
  private final Term flags = names.term("response_flags");
  private final TokenCounts.Terms tokens =
      new TokenCounts.Terms(
          names.term("gen_ai.usage.input_tokens"),
          names.term("gen_ai.usage.output_tokens"),
          names.term("gen_ai.usage.cache_read.input_tokens"),
          names.term("gen_ai.usage.cache_creation.input_tokens"),
          names.term("gen_ai.usage.reasoning.output_tokens"));

  private final ContentIds ids = new ContentIds();
  private final CallMapping mapping;
  private final ZoneId zone;
  private final Term service;
  private final Term tenant;
  private final Term task;
  private final Term host;

  EnvoyFormat(CallMapping mapping, ZoneId zone) {
    this.mapping = mapping;
    this.zone = zone;
    service = names.term(mapping.service());
    tenant = names.term(mapping.tenant());
    task = names.term(mapping.task());
    host = names.term(mapping.host());
  }

  @Override
  public Vocabulary names() {
    return names;
  }

  @Override
  public Optional<Tally> ignored(Attributes entry) {
    boolean otherRoute = entry.has(start) && !entry.has(requested) && !tokens.read(entry).isKnown();
    return otherRoute ? Optional.of(Tally.IGNORED) : Optional.empty();
  }

  @Override
  public Call call(Attributes entry) {
    long sentAt = entry.time(start, zone);
    Integer millis = entry.count(durationMs);
    if (millis == null) {
      throw Fields.missing("duration");
    }
    long endedAt = sentAt + millis * Times.MILLISECOND;
    TokenCounts counts = tokens.read(entry);
    CallOutcome outcome = outcome(entry, counts);
    String own = entry.text(id);
    String name = mapping.serviceNamed(entry.text(entry.has(service) ? service : requested));
    Call.Builder call =
        Call.builder(
            EntryFormat.requireService(name),
            own != null
                ? EntryFormat.attemptId(own, outcome, endedAt)
                : ids.next(
                    sentAt,
                    endedAt,
                    entry.text(tenant),
                    counts.input(),
                    counts.output(),
                    outcome.status()),
            sentAt,
            endedAt);
    return EntryFormat.describe(call, counts, outcome, entry.text(task))
        .tenant(entry.text(tenant))
        .firstTokenAt(FirstToken.after(entry.number(ttftMs), Times.MILLISECOND, sentAt, endedAt))
        .set("model", entry.text(model))
        .set("host", entry.text(host))
        .build();
  }

  private CallOutcome outcome(Attributes entry, TokenCounts counts) {
    Integer status = entry.count(code);
    if (status == null) {
      // Without it, every failure would count as a success.
      throw Fields.missing("response_code");
    }
    boolean answered = status >= 200 && status < 300;
    for (String flag : requireNonNullElse(entry.text(flags), "").split(",")) {
      if (TIMEOUTS.contains(flag)) {
        return new CallOutcome(Status.TIMEOUT, flag);
      } else if (answered && BREAKS.contains(flag)) {
        return new CallOutcome(Status.TRUNCATED, flag);
      } else if (DEPARTURES.contains(flag) && (status == 0 || (answered && !counts.isKnown()))) {
        // The counts end a stream, so a client that leaves after them has had all of it.
        return new CallOutcome(Status.CANCELLED, flag);
      }
    }
    return answered ? CallOutcome.OK : CallOutcome.failure(status.toString());
  }
}
