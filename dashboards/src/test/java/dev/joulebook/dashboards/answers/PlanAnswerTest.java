package dev.joulebook.dashboards.answers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlanAnswerTest {
  @Test
  void aPaybackIsSaidAsAPersonWould() {
    assertThat(Stream.of(0.0, 0.8778, 1.0, 14.26).map(PlanAnswer::payback))
        .containsExactly("at once", "under a month", "1.0 months", "14.3 months");
  }
}
