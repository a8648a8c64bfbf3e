package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file for what an import must hold: its messages, or readings whose hosts are not yet
 * known.
 */
final class SpillFile implements Closeable {
  /** Where some bytes were put. */
  record Place(long offset, int length) {}

  private @Nullable FileChannel file;

  Place put(ByteBuffer bytes) {
    try {
      if (file == null) {
        // Where the system allows, the name goes at once, so even a kill leaves nothing behind.
        file =
            FileChannel.open(
                Files.createTempFile("joulebook-", ".spool"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      Place place = new Place(file.position(), bytes.remaining());
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
      return place;
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot write to the temporary folder; set TMPDIR", failure);
    }
  }

  ByteBuffer get(Place place) {
    return ByteBuffer.wrap(bytes(place));
  }

  byte[] bytes(Place place) {
    ByteBuffer bytes = ByteBuffer.allocate(place.length());
    try {
      while (bytes.hasRemaining()) {
        if (requireNonNull(file).read(bytes, place.offset() + bytes.position()) < 0) {
          throw new EOFException();
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot read from the temporary folder; set TMPDIR", failure);
    }
    return bytes.array();
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
