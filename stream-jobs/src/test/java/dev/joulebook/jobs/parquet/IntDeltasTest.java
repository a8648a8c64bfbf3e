package dev.joulebook.jobs.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;

/**
 * Parquet's own encoder wrote the files of earlier releases, and its decoder stands for any other
 * reader.
 */
class IntDeltasTest {
  /** Of every width, with lengths around the edges of blocks. */
  private static int[] values(long seed) {
    Random random = new Random(seed);
    int shift = random.nextInt(33);
    int base = random.nextBoolean() ? 0 : random.nextInt();
    return random
        .longs(Math.max(0, 32 * random.nextInt(14) + random.nextInt(4) - 1))
        .mapToInt(bits -> base + (int) ((bits & 0xffffffffL) >>> shift))
        .toArray();
  }

  @Property(seed = "42", tries = 500)
  void theLibraryReadsWhatIsWrittenHere(@ForAll long seed) throws IOException {
    int[] values = values(seed);
    BytesInput page = IntDeltas.encode(Arrays.copyOf(values, values.length + 5), values.length);
    DeltaBinaryPackingValuesReader library = new DeltaBinaryPackingValuesReader();
    library.initFromPage(values.length, page.toInputStream());
    assertThat(Arrays.stream(values).map(value -> library.readInteger()).toArray())
        .isEqualTo(values);
    assertThat(IntDeltas.decode(ZstdCodecs.bytes(page))).isEqualTo(values);
  }

  @Property(seed = "43", tries = 500)
  void whatTheLibraryWroteIsReadHere(@ForAll long seed) throws IOException {
    int[] values = values(seed);
    try (DeltaBinaryPackingValuesWriterForInteger library =
        new DeltaBinaryPackingValuesWriterForInteger(
            64, 1 << 12, HeapByteBufferAllocator.getInstance())) {
      Arrays.stream(values).forEach(library::writeInteger);
      assertThat(IntDeltas.decode(ZstdCodecs.bytes(library.getBytes()))).isEqualTo(values);
    }
  }
}
