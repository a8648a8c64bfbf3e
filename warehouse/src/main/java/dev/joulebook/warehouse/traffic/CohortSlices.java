package dev.joulebook.warehouse.traffic;

import dev.joulebook.model.table.CohortOrder;
import dev.joulebook.model.table.CohortOrder.Slice;
import dev.joulebook.model.table.CohortOrder.Stretch;
import dev.joulebook.model.table.RowSelection;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Divides an order's minutes into slices, which need no shuffle. Where a tenant has few calls a
 * minute, their sums are larger than they are, and shuffling those would take most of the time.
 */
final class CohortSlices {
  /** A slice's calls are held in memory together. */
  static final long MOST_CALLS = 100_000;

  /** These fit the CPU's cache. Calls that are less in order need larger slices. */
  static final long USUAL_CALLS = 12_000;

  /** Files that are not in order of time would be read again for every slice. */
  private static final int MOST_READINGS = 2;

  /** The calls of one minute in one file. */
  record Extent(long minute, String file, Stretch stretch, long calls) {}

  private CohortSlices() {}

  /**
   * For the calls that are selected from some {@link PlanQueries#numbered} rows; none if they need
   * the shuffle.
   */
  static List<Slice> of(
      List<RowSelection> calls, String rows, List<TableFile> files, PlanQueries queries) {
    if (calls.stream().anyMatch(file -> file.marksAny(CohortOrder.SHARED))) {
      return List.of();
    }
    List<Extent> extents = new ArrayList<>();
    queries.each(
        """
        SELECT %s, file_index::BIGINT, min(file_row_number), max(file_row_number) + 1, count(*)
        FROM %s GROUP BY 1, 2
        """
            .formatted(PlanQueries.END_MINUTE, rows),
        row ->
            extents.add(
                new Extent(
                    PlanQueries.number(row, 0),
                    files.get((int) PlanQueries.number(row, 1)).path(),
                    new Stretch((int) PlanQueries.number(row, 2), (int) PlanQueries.number(row, 3)),
                    PlanQueries.number(row, 4))));
    return of(extents);
  }

  static List<Slice> of(List<Extent> extents) {
    SortedMap<Long, Long> calls = new TreeMap<>();
    extents.forEach(extent -> calls.merge(extent.minute, extent.calls, Long::sum));
    if (calls.isEmpty() || Collections.max(calls.values()) > MOST_CALLS) {
      return List.of();
    }
    List<Slice> small = of(extents, calls, USUAL_CALLS);
    return small.isEmpty() ? of(extents, calls, MOST_CALLS) : small;
  }

  private static List<Slice> of(List<Extent> extents, SortedMap<Long, Long> calls, long mostCalls) {
    // Open at both ends, since a minute whose calls are gone is revised too.
    NavigableMap<Long, Slice> slices = new TreeMap<>();
    List<Minutes> batches = Minutes.batches(calls, mostCalls);
    long since = Long.MIN_VALUE;
    for (int next = 1; next <= batches.size(); next++) {
      long until = next < batches.size() ? batches.get(next).starts().first() : Long.MAX_VALUE;
      slices.put(since, new Slice(since, until, new HashMap<>()));
      since = until;
    }
    Map<String, Stretch> whole = new HashMap<>();
    for (Extent extent : extents) {
      slices
          .floorEntry(extent.minute)
          .getValue()
          .stretches()
          .merge(extent.file, extent.stretch, Stretch::joined);
      whole.merge(extent.file, extent.stretch, Stretch::joined);
    }
    long read = slices.values().stream().mapToLong(slice -> rows(slice.stretches())).sum();
    return read <= MOST_READINGS * rows(whole) ? List.copyOf(slices.values()) : List.of();
  }

  private static long rows(Map<String, Stretch> stretches) {
    return stretches.values().stream().mapToLong(stretch -> stretch.to() - stretch.from()).sum();
  }
}
