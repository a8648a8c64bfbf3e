package dev.joulebook.dashboards.answers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TailTest {
  private static final Fields SUMMARY =
      new Fields(Map.of("ttft_p50_ms", 1, "ttft_p99_ms", 9), null);
  private static final Fields WHOLE = new Fields(Map.of("ttft_p95_ms", 5, "ttft_p99_ms", 8), null);
  private static final Fields MEDIAN = new Fields(Map.of("ttft_p50_ms", 2), null);

  @Test
  void theTailIsTheOneThatMostRowsHave() {
    assertThat(Tail.ofRuns(List.of(WHOLE), "ttft").label()).isEqualTo("TTFT p95");
    assertThat(Tail.ofRuns(List.of(WHOLE, SUMMARY), "ttft").label()).isEqualTo("TTFT p99");
    assertThat(Tail.ofRuns(List.of(MEDIAN), "ttft").label()).isEqualTo("TTFT p50");
  }

  @Test
  void aRowWithoutItNamesItsOwn() {
    Tail tail = Tail.ofRuns(List.of(WHOLE), "ttft");
    assertThat(List.of(WHOLE, SUMMARY, new Fields(Map.of(), null)))
        .map(row -> tail.cell(row, Numbers::rounded, "-"))
        .containsExactly("5", "9 (p99)", "-");
  }
}
