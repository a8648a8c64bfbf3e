package dev.joulebook.ingest.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.importing.FinishReasons;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Status;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A failure or a refusal that the server itself reports. */
record Failure(Status status, String cause) {
  static Failure error(String cause) {
    return new Failure(Status.ERROR, cause);
  }

  /** Null for a reason that ends an answer well. */
  static @Nullable Failure ofFinishReason(String reason) {
    return FinishReasons.failureOf(reason) == null
        ? null
        : new Failure(status(reason), "the server gave the finish reason " + reason);
  }

  /** What an error body says, in the shapes that servers use. */
  static Failure ofBody(byte[] json, int length) {
    String text = new String(json, 0, length, UTF_8);
    try {
      Tree body = Tree.parse(text);
      return new Failure(
          status(String.valueOf(body.at("error").fields().raw("code"))),
          Stream.of(
                  body.at("error").fields().text("message"),
                  body.fields().text("error"),
                  body.fields().text("message"),
                  body.fields().text("detail"))
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(text.strip()));
    } catch (BadInputException notJson) {
      return error(text.strip().replaceAll("\\s+", " "));
    }
  }

  /**
   * Of a finish reason or an error code. This client cancelled nothing, so an abort is an error.
   */
  private static Status status(String word) {
    return FinishReasons.failureOf(word) == Status.REFUSED ? Status.REFUSED : Status.ERROR;
  }
}
