package dev.joulebook.ingest.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * A stream's event, less its one piece of text. Most events repeat the one before byte for byte but
 * for that text, and comparing takes a fraction of the time that parsing does.
 */
final class Stencil {
  private final byte[] frame;
  private final int before;
  private final boolean visible;

  /** The text lies from {@code start} to {@code end}, between its quotes. */
  Stencil(byte[] json, int length, int start, int end, boolean visible) {
    frame = new byte[start + length - end];
    System.arraycopy(json, 0, frame, 0, start);
    System.arraycopy(json, end, frame, start, length - end);
    before = start;
    this.visible = visible;
  }

  /**
   * The length of the event's text if that is plain ASCII and all else is the same; otherwise 0.
   */
  int match(byte[] json, int length) {
    int end = before + length - frame.length;
    if (end <= before
        || !Arrays.equals(json, 0, before, frame, 0, before)
        || !Arrays.equals(json, end, length, frame, before, frame.length)) {
      return 0;
    }
    for (int i = before; i < end; i++) {
      if (json[i] < ' ' || json[i] == '"' || json[i] == '\\') {
        return 0;
      }
    }
    return end - before;
  }

  /** The text of an event that matched. */
  String text(byte[] json, int chars) {
    return new String(json, before, chars, UTF_8);
  }

  /** Whether the text is part of the answer, rather than of reasoning or a tool call. */
  boolean isVisible() {
    return visible;
  }
}
