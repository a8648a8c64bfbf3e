package dev.joulebook.jobs.parquet;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** A stream as Parquet's file. The caller owns the stream, so closing only flushes. */
final class StreamFile extends PositionOutputStream implements OutputFile {
  /** A large file goes to the disk while it is written, or its commit would wait for all of it. */
  private static final long SYNC_BYTES = 8 << 20;

  private final FSDataOutputStream file;

  /** A footer comes a few bytes at a time, and Flink's stream would pass each to the system. */
  private final OutputStream buffer;

  private long position;
  private long syncedPosition;
  private CompletableFuture<?> syncing = CompletableFuture.completedFuture(true);

  StreamFile(FSDataOutputStream file) {
    this.file = file;
    buffer = new BufferedOutputStream(file, 1 << 15);
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return this;
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return this;
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    buffer.write(value);
    position++;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    buffer.write(bytes, offset, length);
    position += length;
    if (position - syncedPosition >= SYNC_BYTES && syncing.isDone()) {
      syncedPosition = position;
      syncing = syncing.thenRunAsync(this::sync);
    }
  }

  @Override
  public void close() throws IOException {
    buffer.flush();
    // The system reports a failed write only once, so the commit would not hear of it.
    syncing.join();
  }

  private void sync() {
    try {
      file.sync();
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot write to the warehouse", failure);
    }
  }
}
