package dev.joulebook.ingest.text;

import dev.joulebook.model.BadInputException;

/**
 * One line of a file, numbered from 1.
 *
 * @param ended false for a last line without a line break, which may have been cut off
 * @param whole false where the line was over the length limit, and only its start is here
 * @param decoded false where some of its bytes are no text in the file's encoding
 */
public record Line(long number, String text, boolean ended, boolean whole, boolean decoded) {
  /** A place in a file whose text is not at hand. */
  public Line(long number) {
    this(number, "", true, true, true);
  }

  /** The text, unless it was too long to hold or could not be decoded. */
  public String requireIntact() {
    if (!whole) {
      throw new BadInputException(
          BadInputException.Code.TOO_LARGE, "the line is over 16 MiB; write one record a line");
    }
    if (!decoded) {
      throw new BadInputException(
          BadInputException.Code.MALFORMED,
          "the line is not UTF-8, and the file's encoding is unclear; save the file as UTF-8 (in Excel, as CSV UTF-8)");
    }
    return text;
  }

  /** A comment, or the fence around text that was pasted from Markdown. */
  public boolean isRemark() {
    return text.startsWith("# ") || text.startsWith("// ") || text.startsWith("```");
  }
}
