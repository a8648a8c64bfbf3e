package dev.joulebook.model.table;

import static org.assertj.core.api.Assertions.assertThat;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RecordValuesTest {
  record Row(String name, int step, @Nullable Long count, double watts, boolean passed) {}

  @Test
  void theFirstRowsAndTheLaterOnesComeApartAlike() {
    for (int i = 0; i < 6000; i++) {
      Long count = i % 2 == 0 ? null : Long.valueOf(i);
      assertThat(RecordValues.of(Row.class).in(new Row("r" + i, i, count, i / 4.0, i % 3 == 0)))
          .isEqualTo(new Object[] {"r" + i, i, count, i / 4.0, i % 3 == 0});
    }
  }
}
