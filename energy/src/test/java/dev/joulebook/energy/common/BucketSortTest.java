package dev.joulebook.energy.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class BucketSortTest {
  private static final double[] ODD = {
    0.0, -0.0, -1, Double.NaN, Double.POSITIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE
  };

  @Property(seed = "37", tries = 300)
  void itSortsAsTheLibraryDoes(@ForAll long seed) {
    Random random = new Random(seed);
    double spread = Math.pow(10, random.nextInt(20) - 17);
    int distinct = 1 + random.nextInt(random.nextBoolean() ? 5 : 1 << 20);
    double[] values = new double[1 + random.nextInt(random.nextInt(30) == 0 ? 90_000 : 300)];
    Arrays.setAll(values, i -> Math.exp(spread * random.nextInt(distinct) / distinct));
    if (random.nextBoolean()) {
      values[random.nextInt(values.length)] = ODD[random.nextInt(ODD.length)];
    }
    int size = values.length - random.nextInt(2);
    double[] expected = values.clone();
    Arrays.sort(expected, 0, size);
    BucketSort.sort(values, size);
    assertThat(Arrays.mismatch(values, expected)).isEqualTo(-1);
  }
}
