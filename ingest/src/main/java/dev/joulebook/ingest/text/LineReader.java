package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Splits a stream into lines. UTF-16 is detected; other text is UTF-8, or else Windows-1252. */
final class LineReader implements Closeable {
  private static final int LONGEST_LINE = 16 << 20;
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  private final Reader reader;
  private final boolean bytewise;
  private final char[] buffer = new char[1 << 16];
  private final StringBuilder line = new StringBuilder();
  private int position;
  private int limit;
  private long number;
  private boolean afterReturn;
  private boolean skipping;

  LineReader(InputStream raw) throws IOException {
    InputStream bytes = Unpacking.open(raw);
    Charset wide = utf16(peek(bytes));
    bytewise = wide == null;
    reader = new InputStreamReader(bytes, requireNonNullElse(wide, StandardCharsets.ISO_8859_1));
  }

  /** All the text, in UTF-8 or UTF-16, for a document that may be one very long line. */
  static Reader whole(InputStream raw) throws IOException {
    return decoded(raw, CodingErrorAction.REPORT);
  }

  /** Like {@link #whole}, where a stray byte in a prompt must not cost the figures around it. */
  static Reader lenient(InputStream raw) throws IOException {
    return decoded(raw, CodingErrorAction.REPLACE);
  }

  private static Reader decoded(InputStream raw, CodingErrorAction onStrayByte) throws IOException {
    InputStream bytes = Unpacking.open(raw);
    Charset charset = requireNonNullElse(utf16(peek(bytes)), UTF_8);
    Reader text =
        new BufferedReader(
            new InputStreamReader(bytes, charset.newDecoder().onMalformedInput(onStrayByte)));
    text.mark(1);
    if (text.read() != '\uFEFF') {
      text.reset();
    }
    return text;
  }

  @Nullable Line next() throws IOException {
    line.setLength(0);
    int allBits = 0;
    while (position < limit || fill()) {
      if (afterReturn && buffer[position] == '\n') {
        position++;
      }
      afterReturn = false;
      int start = position;
      while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
        allBits |= buffer[position++];
      }
      if (!skipping) {
        line.append(buffer, start, position - start);
      }
      if (position < limit) {
        afterReturn = buffer[position++] == '\r';
        if (!skipping) {
          return finish(allBits, true);
        }
        skipping = false;
        allBits = 0;
      } else if (line.length() > LONGEST_LINE) {
        // Its end is looked for only if the caller goes on, so that an endless line is refused at
        // once.
        skipping = true;
        return finish(allBits, true);
      }
    }
    return line.isEmpty() ? null : finish(allBits, false);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private Line finish(int allBits, boolean ended) {
    boolean whole = line.length() <= LONGEST_LINE;
    String text = whole ? line.toString() : line.substring(0, 4096);
    if (bytewise && allBits > 0x7f) {
      byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
      try {
        text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      } catch (CharacterCodingException notUtf8) {
        text = new String(bytes, WINDOWS);
      }
    }
    // On any line: files that were joined with cat keep their byte-order marks.
    return new Line(++number, text.startsWith("\uFEFF") ? text.substring(1) : text, ended, whole);
  }

  private boolean fill() throws IOException {
    position = 0;
    limit = Math.max(0, reader.read(buffer));
    return limit > 0;
  }

  private static byte[] peek(InputStream bytes) throws IOException {
    byte[] start = {' ', ' ', ' ', ' '};
    bytes.mark(start.length);
    int unused = bytes.readNBytes(start, 0, start.length);
    bytes.reset();
    return start;
  }

  private static @Nullable Charset utf16(byte[] start) {
    if ((start[0] == -1 && start[1] == -2) || (start[0] != 0 && start[1] == 0 && start[3] == 0)) {
      return StandardCharsets.UTF_16LE;
    }
    boolean big =
        (start[0] == -2 && start[1] == -1) || (start[0] == 0 && start[1] != 0 && start[2] == 0);
    return big ? StandardCharsets.UTF_16BE : null;
  }
}
