package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import org.apache.commons.io.input.ReaderInputStream;
import org.mozilla.universalchardet.UnicodeBOMInputStream;
import org.mozilla.universalchardet.UniversalDetector;

/** A file's encoding, as juniversalchardet names it. */
record Encoding(Charset charset) {
  /** Bounded, so that no large file is read twice. Text that is ASCII this far counts as UTF-8. */
  private static final int SAMPLE_BYTES = 4 << 20;

  /**
   * A guess at any other encoding is not followed: a lone "ö" in UTF-8 passes for Thai, and "£5" in
   * Windows-1252 for Chinese.
   */
  static Encoding of(InputStream bytes) throws IOException {
    String name = UniversalDetector.detectCharset(sample(bytes));
    return new Encoding(
        name != null && name.matches("UTF-16.E|WINDOWS-1252") ? Charset.forName(name) : UTF_8);
  }

  /** The text as UTF-8 without a byte-order mark, which is what the parsers of lines work on. */
  InputStream toUtf8(InputStream bytes) throws IOException {
    InputStream text = new UnicodeBOMInputStream(bytes);
    return charset.equals(UTF_8)
        ? text
        : ReaderInputStream.builder()
            .setReader(new InputStreamReader(text, charset))
            .setCharset(UTF_8)
            .get();
  }

  /** The library rules out UTF-8 for half a character, and for a terminal's control codes. */
  private static InputStream sample(InputStream bytes) throws IOException {
    byte[] start = bytes.readNBytes(SAMPLE_BYTES);
    int length = start.length;
    while (length > SAMPLE_BYTES / 2 && start[length - 1] < 0) {
      length--;
    }
    for (int i = 0; i < length; i++) {
      start[i] = start[i] > '\r' && start[i] < ' ' ? (byte) ' ' : start[i];
    }
    return new ByteArrayInputStream(start, 0, length);
  }
}
