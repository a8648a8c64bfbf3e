package dev.joulebook.server.api;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.warehouse.session.QueryException;

/** A refused request: its HTTP status, and one line with the cause and the remedy. */
final class ApiException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  ApiException(int status, String message) {
    // DuckDB's messages repeat the query.
    super(
        Words.shortenInside(message, BadInputException.LONGEST).replaceAll("\\R", " "),
        null,
        false,
        false);
    this.status = status;
  }

  /** The reply to any failure. */
  static ApiException of(Throwable failure) {
    if (failure instanceof ApiException known) {
      return known;
    } else if (failure instanceof QueryException query) {
      return new ApiException(status(query.kind()), String.valueOf(query.getMessage()));
    }
    return new ApiException(
        FailureMessages.isBadInput(failure) ? 400 : 500, FailureMessages.describe(failure));
  }

  int status() {
    return status;
  }

  String reason() {
    return String.valueOf(getMessage());
  }

  private static int status(QueryException.Kind kind) {
    return switch (kind) {
      case NOT_READ_ONLY, FORBIDDEN -> 403;
      case STOPPED, OUT_OF_MEMORY, TOO_LARGE -> 422;
      case FAULT -> 500;
      default -> 400;
    };
  }
}
