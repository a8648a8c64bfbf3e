package dev.joulebook.ingest.text;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits UTF-8 into lines, without making text of them. */
final class LineReader implements Closeable {

  private static final long ONES = 0x0101010101010101L;

  private final InputStream stream;

  private final byte[] buffer = new byte[1 << 16];
  private final ByteBuffer words = ByteBuffer.wrap(buffer);

  /** The start of a line that began in an earlier buffer. */
  private byte[] begun = new byte[0];

  private int begunLength;
  private int position;
  private int limit;
  private long number;
  private boolean afterReturn;
  private boolean skipping;

  LineReader(InputStream stream) {
    this.stream = stream;
  }

  /** The line is valid until the next call. */
  @Nullable RawLine next() throws IOException {
    begunLength = 0;
    while (position < limit || fill()) {
      if (afterReturn && buffer[position] == '\n') {
        position++;
      }
      afterReturn = false;
      int start = position;
      int end = lineEnd(start);
      position = end;
      if (end < limit) {
        afterReturn = buffer[position++] == '\r';
        if (!skipping && begunLength == 0) {
          return finish(buffer, start, end, true);
        }
        if (!skipping) {
          keep(start, end);
          return finish(begun, 0, begunLength, true);
        }
        skipping = false;
      } else if (!skipping) {
        keep(start, end);
        if (begunLength > RawLine.LONGEST) {
          // Its end is looked for only if the caller goes on, so that an endless line is refused at
          // once.
          skipping = true;
          return finish(begun, 0, begunLength, true);
        }
      }
    }
    return begunLength == 0 ? null : finish(begun, 0, begunLength, false);
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  private int lineEnd(int from) {
    int at = from;
    while (at < limit) {
      // Eight bytes at a time, while none is as low as a carriage return.
      for (; at + Long.BYTES <= limit; at += Long.BYTES) {
        long word = words.getLong(at);
        if (((word - ONES * ('\r' + 1)) & ~word & ONES << 7) != 0) {
          break;
        }
      }
      for (int stop = Math.min(limit, at + Long.BYTES); at < stop; at++) {
        if (buffer[at] == '\n' || buffer[at] == '\r') {
          return at;
        }
      }
    }
    return limit;
  }

  private void keep(int start, int end) {
    if (begunLength + end - start > begun.length) {
      begun = Arrays.copyOf(begun, 2 * (begunLength + end - start));
    }
    System.arraycopy(buffer, start, begun, begunLength, end - start);
    begunLength += end - start;
  }

  private RawLine finish(byte[] bytes, int from, int to, boolean ended) {
    return new RawLine(++number, bytes, from, to, ended);
  }

  private boolean fill() throws IOException {
    position = 0;
    limit = Math.max(0, stream.read(buffer));
    return limit > 0;
  }
}
