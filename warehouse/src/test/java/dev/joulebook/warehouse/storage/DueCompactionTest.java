package dev.joulebook.warehouse.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.maintenance.Compaction;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DueCompactionTest {
  private static boolean isDue(long... kilobytes) {
    Map<TableFile, FileStats> files = new HashMap<>();
    for (long size : kilobytes) {
      files.put(
          new TableFile("tables/host_hours/2026-03-01/part-" + files.size() + ".parquet"),
          FileStats.unread(size << 10));
    }
    return Compaction.due(
            Catalog.EMPTY.indexed(FileIndex.EMPTY.with(files)), LocalDate.of(2026, 12, 1))
        .isPresent();
  }

  @Test
  void aTrickleOfLateDataDoesNotRewriteAPastMonthEachTime() {
    assertThat(isDue(5)).isFalse();
    assertThat(isDue(400, 5)).isTrue();
    assertThat(isDue(5000, 5)).isFalse();
    assertThat(isDue(5000, 200, 200)).isTrue();
    assertThat(isDue(LongStream.range(0, 16).map(i -> i == 0 ? 5000 : 5).toArray())).isTrue();
  }
}
