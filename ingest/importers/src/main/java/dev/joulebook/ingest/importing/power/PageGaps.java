package dev.joulebook.ingest.importing.power;

import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The times of some pages of a fetched history, joined where they touch. */
final class PageGaps {
  private final NavigableMap<Long, Long> ends = new TreeMap<>();

  void add(FetchedPage page) {
    long from = Math.max(page.from(), page.since());
    long to = Math.min(page.to(), page.until());
    if (from < to) {
      Map.Entry<Long, Long> last = ends.lastEntry();
      ends.put(last != null && last.getValue() == from ? last.getKey() : from, to);
    }
  }

  boolean isEmpty() {
    return ends.isEmpty();
  }

  /** As {@code --since} and {@code --until} take them, so that each covers its gap. */
  @Override
  public String toString() {
    return Words.some(
        ends.entrySet().stream()
            .map(
                gap ->
                    "from "
                        + second(gap.getKey())
                        + " to "
                        + second(gap.getValue() + Times.SECOND - 1))
            .toList());
  }

  static String second(long instant) {
    return Times.instant(instant).truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
