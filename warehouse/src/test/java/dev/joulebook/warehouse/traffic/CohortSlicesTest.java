package dev.joulebook.warehouse.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.table.CohortOrder.Slice;
import dev.joulebook.model.table.CohortOrder.Stretch;
import dev.joulebook.warehouse.traffic.CohortSlices.Extent;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CohortSlicesTest {
  private static final int HALF = (int) CohortSlices.MOST_CALLS / 2;

  @Test
  void slicesCoverAllTimeAndNameWhereTheirCallsLie() {
    int half = (int) CohortSlices.USUAL_CALLS / 2;
    List<Extent> extents =
        List.of(
            new Extent(30, "a", new Stretch(half - 5, 2 * half), half),
            new Extent(10, "a", new Stretch(0, half), half),
            new Extent(20, "b", new Stretch(7, 9), 2),
            new Extent(40, "a", new Stretch(2 * half, 2 * half + 1), 1));

    assertThat(CohortSlices.of(extents))
        .containsExactly(
            new Slice(
                Long.MIN_VALUE, 30, Map.of("a", new Stretch(0, half), "b", new Stretch(7, 9))),
            new Slice(30, Long.MAX_VALUE, Map.of("a", new Stretch(half - 5, 2 * half + 1))));
  }

  @Test
  void callsThatAreOutOfOrderGetLargerSlices() {
    Stretch all = new Stretch(0, HALF);
    assertThat(
            CohortSlices.of(
                LongStream.range(0, 5)
                    .mapToObj(minute -> new Extent(minute, "a", all, HALF / 5))
                    .toList()))
        .containsExactly(new Slice(Long.MIN_VALUE, Long.MAX_VALUE, Map.of("a", all)));
  }

  @Test
  void aCrowdedMinuteIsLeftToTheShuffle() {
    Stretch all = new Stretch(0, HALF + 1);
    assertThat(
            CohortSlices.of(
                List.of(new Extent(10, "a", all, HALF + 1), new Extent(10, "b", all, HALF))))
        .isEmpty();
  }

  @Test
  void soIsAFileThatEverySliceWouldReadWhole() {
    List<Extent> scattered =
        LongStream.range(0, 6)
            .mapToObj(minute -> new Extent(minute, "a", new Stretch(0, 6 * HALF), HALF))
            .toList();
    assertThat(CohortSlices.of(scattered)).isEmpty();
  }
}
