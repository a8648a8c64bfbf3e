package dev.joulebook.ingest.importing.calls;

import dev.joulebook.ingest.importing.FinishReasons;
import dev.joulebook.model.event.Status;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a call ended.
 *
 * @param error a type or a status code; never a message, which may quote the prompt
 */
public record CallOutcome(Status status, @Nullable String error) {
  public static final CallOutcome OK = new CallOutcome(Status.OK, null);
  private static final int LONGEST_TYPE = 100;

  /** A failure, of which the source gave this type, code or message. */
  public static CallOutcome failure(@Nullable String said) {
    if (said == null || !isTypeOrCode(said)) {
      return new CallOutcome(Status.ERROR, null);
    }
    String word = said.toLowerCase(Locale.ROOT).replace("_", "");
    if (word.contains("timeout") || word.equals("408") || word.equals("504")) {
      return new CallOutcome(Status.TIMEOUT, said);
    } else if (word.contains("cancel") || word.equals("499")) {
      return new CallOutcome(Status.CANCELLED, said);
    }
    boolean filtered = word.contains("contentpolicy") || word.contains("contentfilter");
    return new CallOutcome(filtered ? Status.REFUSED : Status.ERROR, said);
  }

  /** By the first reason in the text, which may be a word or a list in JSON. */
  public static CallOutcome ofFinishReason(@Nullable String text) {
    int start = 0;
    for (int end = 0; text != null && end <= text.length(); end++) {
      if (end == text.length()
          || !(Character.isLetter(text.charAt(end)) || text.charAt(end) == '_')) {
        String word = text.substring(start, end).toLowerCase(Locale.ROOT);
        Status status = FinishReasons.ofWord(word);
        if (status != null) {
          return status == Status.OK ? OK : new CallOutcome(status, word);
        }
        start = end + 1;
      }
    }
    return OK;
  }

  public boolean isOk() {
    return status == Status.OK;
  }

  /** An identifier such as openai.RateLimitError, or a short number; so no address and no prose. */
  private static boolean isTypeOrCode(String text) {
    boolean code = text.length() <= 3;
    for (int i = 0; i < text.length(); i++) {
      char each = text.charAt(i);
      boolean letter = (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || each == '_';
      boolean digit = each >= '0' && each <= '9';
      if (!letter && !(digit && (code || i > 0)) && !(i > 0 && (each == '.' || each == '$'))) {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= LONGEST_TYPE;
  }
}
