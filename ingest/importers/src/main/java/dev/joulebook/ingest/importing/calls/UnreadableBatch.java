package dev.joulebook.ingest.importing.calls;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import java.io.IOException;

/**
 * A batch cannot be read beyond some point. It has no cause, since parsers' messages quote their
 * input.
 */
public final class UnreadableBatch extends IOException {
  private static final long serialVersionUID = 1L;
  private final Code code;

  public UnreadableBatch(Code code, String reason) {
    super(reason);
    this.code = code;
  }

  public static UnreadableBatch of(JsonProcessingException broken) {
    if (broken instanceof StreamConstraintsException) {
      return new UnreadableBatch(
          Code.TOO_LARGE,
          "JSON nested over 64 deep, or with an overlong value; leave prompts out at the source");
    }
    JsonLocation at = broken.getLocation();
    String where =
        at == null
            ? ""
            : at.getLineNr() > 1 ? " on line " + at.getLineNr() : " at column " + at.getColumnNr();
    return new UnreadableBatch(
        Code.MALFORMED,
        "broken or cut-off JSON"
            + where
            + "; check that it is whole, with no comment or spare comma");
  }

  public BadInputException fault() {
    return new BadInputException(code, String.valueOf(getMessage()));
  }
}
