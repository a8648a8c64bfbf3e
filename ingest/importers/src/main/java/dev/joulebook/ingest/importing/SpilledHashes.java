package dev.joulebook.ingest.importing;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** A set of hashes that takes a few megabytes of heap however large it is; the rest is on disk. */
final class SpilledHashes {
  private static final int BUCKETS = 256;
  private static final int BYTES_IN_MEMORY = 1024 * Long.BYTES;

  private record Bucket(ByteBuffer recent, List<SpillFile.Place> spilled) {}

  private final SpillFile file;
  private final List<Bucket> buckets =
      Stream.generate(() -> new Bucket(ByteBuffer.allocate(BYTES_IN_MEMORY), new ArrayList<>()))
          .limit(BUCKETS)
          .toList();
  private boolean empty = true;

  SpilledHashes(SpillFile file) {
    this.file = file;
  }

  void add(long hash) {
    Bucket bucket = buckets.get(bucket(hash));
    if (!bucket.recent().hasRemaining()) {
      bucket.spilled().add(file.put(bucket.recent().flip()));
      bucket.recent().clear();
    }
    bucket.recent().putLong(hash);
    empty = false;
  }

  boolean isEmpty() {
    return empty;
  }

  /** Tells whether a hash has been added so far. */
  LongPredicate lookup() {
    List<LongBuffer> sorted = buckets.stream().map(this::sorted).toList();
    return hash -> contains(sorted.get(bucket(hash)), hash);
  }

  private LongBuffer sorted(Bucket bucket) {
    int bytes = bucket.spilled().size() * BYTES_IN_MEMORY + bucket.recent().position();
    LongBuffer all = LongBuffer.allocate(bytes / Long.BYTES);
    bucket.spilled().forEach(place -> all.put(file.get(place).asLongBuffer()));
    all.put(bucket.recent().duplicate().flip().asLongBuffer()).flip();
    Arrays.sort(all.array());
    if (bucket.spilled().isEmpty()) {
      return all;
    }
    ByteBuffer stored = ByteBuffer.allocate(bytes);
    stored.asLongBuffer().put(all);
    return file.map(file.put(stored)).asLongBuffer();
  }

  private static int bucket(long hash) {
    return (int) (hash & (BUCKETS - 1));
  }

  private static boolean contains(LongBuffer sorted, long hash) {
    int low = 0;
    int high = sorted.limit();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted.get(middle) < hash) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < sorted.limit() && sorted.get(low) == hash;
  }
}
