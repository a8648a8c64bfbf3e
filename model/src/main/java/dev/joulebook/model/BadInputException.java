package dev.joulebook.model;

/** The user's input is at fault. The message is one line that gives the cause and the remedy. */
public final class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** A message may repeat the input, which has any length. */
  public static final int LONGEST = 2500;

  /** How far the fault reaches; stored as a reject's {@code code}. */
  public enum Code {
    MALFORMED,
    TOO_LARGE,
    UNKNOWN_TYPE,
    MISSING_FIELD,
    BAD_VALUE,
    /** Dropping only this line would change figures unseen, so a file that has it is refused. */
    BAD_CONTRACT,
    /** Has two readings, which only the user can decide between; a file that has it is refused. */
    AMBIGUOUS
  }

  private final Code code;

  public BadInputException(String message) {
    this(Code.BAD_VALUE, message);
  }

  public BadInputException(Code code, String message) {
    // No stack trace: nobody sees it, and a file may have a million bad lines.
    super(Words.shortenInside(message, LONGEST), null, false, false);
    this.code = code;
  }

  public Code code() {
    return code;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** The same fault, led by the place where it was found. */
  public BadInputException at(Object place) {
    return new BadInputException(code, place + ": " + reason());
  }
}
