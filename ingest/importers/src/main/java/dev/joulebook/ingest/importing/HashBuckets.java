package dev.joulebook.ingest.importing;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Rows of longs in a temporary file, in buckets by their first value, which is a hash. Two of these
 * are joined a bucket at a time, so that only a small part of either is ever in memory.
 */
final class HashBuckets implements Closeable {
  static final int BUCKETS = 512;

  private static final int ROWS_IN_A_BLOCK = 512;

  private static final class Bucket {
    final List<SpillFile.Place> blocks = new ArrayList<>();
    ByteBuffer last = ByteBuffer.allocate(0);
  }

  private final SpillFile file = new SpillFile();
  private final Bucket[] buckets = new Bucket[BUCKETS];
  private final int blockBytes;
  private boolean empty = true;

  HashBuckets(int longsInARow) {
    blockBytes = ROWS_IN_A_BLOCK * longsInARow * Long.BYTES;
    Arrays.setAll(buckets, unused -> new Bucket());
  }

  void add(long... row) {
    Bucket bucket = buckets[Math.floorMod(row[0], BUCKETS)];
    if (bucket.last.capacity() == 0) {
      bucket.last = ByteBuffer.allocate(blockBytes);
    } else if (!bucket.last.hasRemaining()) {
      bucket.blocks.add(file.put(bucket.last.flip()));
      bucket.last.clear();
    }
    for (long value : row) {
      bucket.last.putLong(value);
    }
    empty = false;
  }

  boolean isEmpty() {
    return empty;
  }

  /** The rows of one bucket, one after another, in the order added. */
  long[] rows(int index) {
    Bucket bucket = buckets[index];
    LongBuffer rows =
        LongBuffer.allocate(
            (bucket.blocks.size() * blockBytes + bucket.last.position()) / Long.BYTES);
    bucket.blocks.forEach(block -> rows.put(file.get(block).asLongBuffer()));
    return rows.put(bucket.last.duplicate().flip().asLongBuffer()).array();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
