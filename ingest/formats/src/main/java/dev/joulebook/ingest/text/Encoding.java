package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.glaforge.i18n.io.CharsetToolkit;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * A file's encoding: that of its byte-order mark, else UTF-8 if that is valid, else Windows-1252.
 */
record Encoding(Charset charset) {
  /** Bounded, so that no large file is read twice. Text that is ASCII this far counts as UTF-8. */
  private static final int SAMPLE_BYTES = 4 << 20;

  /** The library does not look at a sample's last six bytes. */
  private static final int PADDING_BYTES = 6;

  static Encoding of(InputStream bytes) throws IOException {
    byte[] start = bytes.readNBytes(SAMPLE_BYTES);
    byte[] sample = Arrays.copyOf(start, Math.min(start.length + PADDING_BYTES, SAMPLE_BYTES));
    Charset found = new CharsetToolkit(sample, Charset.forName("windows-1252")).guessEncoding();
    return new Encoding(found.equals(US_ASCII) ? UTF_8 : found);
  }

  /** The text as UTF-8 without a byte-order mark, which is what the parsers of lines work on. */
  InputStream toUtf8(InputStream bytes) throws IOException {
    InputStream text =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    return charset.equals(UTF_8)
        ? text
        : ReaderInputStream.builder()
            .setReader(new InputStreamReader(text, charset))
            .setCharset(UTF_8)
            .get();
  }
}
