package dev.joulebook.ingest.text;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/** The bytes of a file that may be gzipped. A file made to fill the disk is refused early. */
final class Unpacking {
  // Deflate reaches about 1,000 to 1 on one repeated byte; logs reach 10 to 50.
  private static final long HIGHEST_RATIO = 500;
  private static final long ALWAYS_ALLOWED_BYTES = 64 << 20;

  /** The data is not damaged, but expands beyond the limit. */
  static final class TooLarge extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private Unpacking() {}

  static InputStream open(InputStream raw) throws IOException {
    Counted stored = new Counted(raw);
    InputStream bytes = new BufferedInputStream(stored, 1 << 16);
    bytes.mark(2);
    boolean gzip = bytes.read() == 0x1f && bytes.read() == 0x8b;
    bytes.reset();
    if (!gzip) {
      return bytes;
    }
    InputStream unpacked =
        new Counted(new GZIPInputStream(bytes, 1 << 16)) {
          @Override
          void check() throws TooLarge {
            if (count > ALWAYS_ALLOWED_BYTES && count > HIGHEST_RATIO * stored.count) {
              throw new TooLarge();
            }
          }
        };
    return new BufferedInputStream(unpacked, 1 << 16);
  }

  /** Only ever read in blocks, through a buffer. */
  private static class Counted extends FilterInputStream {
    long count;

    Counted(InputStream bytes) {
      super(bytes);
    }

    void check() throws TooLarge {}

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int read = in.read(into, offset, length);
      count += Math.max(0, read);
      check();
      return read;
    }
  }
}
