package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** A line as UTF-8, in a buffer that its reader will use again. */
@SuppressWarnings("ArrayRecordComponent") // A view of the buffer; copying is what it avoids.
record RawLine(long number, byte[] bytes, int from, int to, boolean ended) {
  static final int LONGEST = 16 << 20;

  int length() {
    return to - from;
  }

  boolean isWhole() {
    return length() <= LONGEST;
  }

  RawLine copiedTo(byte[] other, int at) {
    System.arraycopy(bytes, from, other, at, length());
    return new RawLine(number, other, at, at + length(), ended);
  }

  Line decoded() {
    int length = isWhole() ? length() : 4096;
    String text = new String(bytes, from, length, UTF_8);
    // Valid text may hold the replacement character too.
    boolean valid =
        text.indexOf('\uFFFD') < 0
            || ByteBuffer.wrap(bytes, from, length).equals(UTF_8.encode(text));
    // On any line: files that were joined with cat keep their byte-order marks.
    return new Line(
        number, text.startsWith("\uFEFF") ? text.substring(1) : text, ended, isWhole(), valid);
  }
}
