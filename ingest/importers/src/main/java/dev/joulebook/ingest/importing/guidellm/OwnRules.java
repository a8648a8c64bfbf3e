package dev.joulebook.ingest.importing.guidellm;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.audit.Distribution;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.model.Times;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Successful requests as GuideLLM itself adds them up. */
final class OwnRules {
  final Distribution ttftMs = new Distribution(Distribution.Rule.NEAREST_RANK);
  final Distribution tpotMs = new Distribution(Distribution.Rule.NEAREST_RANK);
  final Distribution itlMs = new Distribution(Distribution.Rule.NEAREST_RANK);
  final Distribution e2eMs = new Distribution(Distribution.Rule.NEAREST_RANK);
  private long tokens;
  private long firstToken = Long.MAX_VALUE;
  private long lastToken;

  OwnRules(List<TimedRequest> successful) {
    for (TimedRequest request : successful) {
      long sent = requireNonNull(request.sent());
      int count = requireNonNullElse(request.outputTokens(), 0);
      Long first = request.firstToken();
      Long last = request.lastToken();
      // A missing first token enters its statistics as 0.
      ttftMs.add((requireNonNullElse(first, sent) - sent) / 1e6);
      e2eMs.add((requireNonNullElse(request.closed(), sent) - sent) / 1e6);
      if (first != null && last != null) {
        tpotMs.add((last - sent) / 1e6 / count, count);
        itlMs.add((last - first) / 1e6 / (count - 1), count - 1);
        tokens += count;
        firstToken = Math.min(firstToken, first);
        lastToken = Math.max(lastToken, last);
      }
    }
  }

  @Nullable Double tokensPerS() {
    return ToolFigures.per(tokens, Times.seconds(lastToken - firstToken));
  }
}
