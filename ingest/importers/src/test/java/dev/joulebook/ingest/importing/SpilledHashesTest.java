package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Random;
import java.util.function.LongPredicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpilledHashesTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 100, 600_000})
  void itHasWhatWasAddedAndNothingElse(int count) throws IOException {
    try (SpillFile file = new SpillFile()) {
      SpilledHashes hashes = new SpilledHashes(file);
      new Random(1).longs(count).forEach(hashes::add);
      LongPredicate has = hashes.lookup();
      assertThat(new Random(1).longs(count + 1000L).filter(has).count()).isEqualTo(count);
      assertThat(new Random(1).longs(count).allMatch(has)).isTrue();
    }
  }
}
