package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HashBucketsTest {
  @Test
  void aBucketGivesBackItsRowsFromDiskAndMemory() throws IOException {
    long[] expected =
        LongStream.range(0, 1300)
            .flatMap(i -> LongStream.of(7 - i * HashBuckets.BUCKETS, i))
            .toArray();
    try (HashBuckets buckets = new HashBuckets(2)) {
      for (int at = 0; at < expected.length; at += 2) {
        buckets.add(expected[at], expected[at + 1]);
        buckets.add(8, 0);
      }
      assertThat(buckets.rows(7)).isEqualTo(expected);
      assertThat(buckets.rows(9)).isEmpty();
    }
  }
}
