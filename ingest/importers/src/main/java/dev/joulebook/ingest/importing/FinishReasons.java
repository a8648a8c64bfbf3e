package dev.joulebook.ingest.importing;

import dev.joulebook.model.event.Status;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a server's finish reason says of its answer. Benchmarks and production calls share it, so
 * that their successes compare. Gateways pass each provider's own word through.
 */
public final class FinishReasons {
  private FinishReasons() {}

  /** Of one word in lower case; null if that is no known reason. */
  public static @Nullable Status ofWord(String word) {
    return switch (word) {
      case "stop", "length", "tool_calls", "tool_call", "end_turn", "max_tokens" -> Status.OK;
      case "content_filter",
          "content_filtered",
          "content_policy_violation",
          "refusal",
          "guardrail_intervened",
          "safety",
          "recitation",
          "blocklist",
          "prohibited_content",
          "spii",
          "sensitive" ->
          Status.REFUSED;
      case "abort", "aborted", "cancelled" -> Status.CANCELLED;
      case "error",
          "network_error",
          "insufficient_system_resource",
          "function_call_filter",
          "malformed_function_call" ->
          Status.ERROR;
      default -> null;
    };
  }

  /** Null unless the reason is known to mean that the answer failed. */
  public static @Nullable Status failureOf(@Nullable String reason) {
    if (reason == null) {
      return null;
    }
    // Gemini adds a detail, as in "content_filter: RECITATION".
    Status status = ofWord(reason.split(":", 2)[0].toLowerCase(Locale.ROOT));
    return status == Status.OK ? null : status;
  }
}
