package dev.joulebook.ingest.importing.calls;

import dev.joulebook.model.BadInputException;

/** Takes the input out of a fault: in a damaged record, any field may hold a prompt. */
public final class Redaction {
  private Redaction() {}

  public static BadInputException of(BadInputException fault) {
    String reason = fault.reason();
    int start = reason.indexOf('\'');
    int end = reason.lastIndexOf('\'');
    // Only a time or a number can be ambiguous, and it stops the import instead of being stored.
    if (start == end || fault.code() == BadInputException.Code.AMBIGUOUS) {
      return fault;
    }
    String before = reason.substring(0, start);
    String after = reason.substring(end + 1);
    return new BadInputException(
        fault.code(),
        before.endsWith(" is ") ? before + "invalid" + after : before + after.strip());
  }
}
