package dev.joulebook.ingest.importing.gateways;

import dev.joulebook.ingest.importing.calls.Attributes;
import dev.joulebook.ingest.importing.calls.CallOutcome;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.ingest.importing.calls.TokenCounts;
import dev.joulebook.ingest.importing.calls.Vocabulary;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Call;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one gateway's log entries mean. */
interface EntryFormat {
  Vocabulary names();

  /** Why the entry is no call, if it is none. */
  Optional<Tally> ignored(Attributes entry);

  /** Throws a {@link BadInputException} for an entry that cannot be one. */
  Call call(Attributes entry);

  /** A gateway may give a retry the id of the attempt that failed. */
  static String attemptId(String id, CallOutcome outcome, long endedAt) {
    return outcome.isOk() ? id : id + "@" + endedAt / Times.MILLISECOND;
  }

  static Call.Builder describe(
      Call.Builder call, TokenCounts tokens, CallOutcome outcome, @Nullable String task) {
    return call.tokens(tokens.input(), tokens.output())
        .set("cached_tokens", tokens.cached())
        .set("reasoning_tokens", tokens.reasoning())
        .outcome(outcome.status(), outcome.error())
        .task(task)
        .set("infer_steps", task != null);
  }

  static String requireService(@Nullable String service) {
    if (service == null) {
      throw new BadInputException(
          BadInputException.Code.MISSING_FIELD,
          "the entry names no model, and so no service; name the service, or map a key to it");
    }
    return service;
  }
}
