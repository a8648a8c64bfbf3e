package dev.joulebook.warehouse.traffic;

import static dev.joulebook.model.result.CallSums.MINUTE_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MinutesTest {
  private static Minutes every(int step) {
    return Minutes.of(LongStream.range(0, 300).mapToObj(i -> i * step * MINUTE_NANOS).toList());
  }

  @Test
  void scatteredMinutesAreASmallShareOfWhatIsRead() {
    assertThat(every(1).shareWithin(50 * MINUTE_NANOS)).isEqualTo(0.75);
    assertThat(every(100).shareWithin(50 * MINUTE_NANOS)).isEqualTo(300.0 / 30_001);
  }
}
