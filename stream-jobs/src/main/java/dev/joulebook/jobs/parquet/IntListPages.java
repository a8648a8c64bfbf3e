package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Writes a column of integer lists a row at a time. Parquet's own writer works out both levels and
 * the statistics for every element, which for chunk gaps is most of an import's time.
 */
final class IntListPages implements ColumnPages {
  /** In the footer of a file whose lists were written here. */
  static final String MARK = "joulebook.list-runs";

  private static final int PAGE_VALUES = 1 << 16;

  /** The list is there, it has an element, and the element is not null. */
  private static final int DEFINED = 3;

  private final ColumnDescriptor column;
  private final PageWriter pages;
  private int[] values = new int[64];
  private final Runs repetitions = new Runs();
  private final Runs definitions = new Runs();
  private int rows;
  private int nulls;
  private int count;

  IntListPages(ColumnDescriptor column, PageWriter pages) {
    this.column = column;
    this.pages = pages;
  }

  /** An empty list is stored as null. */
  @Override
  public void add(@Nullable Object value) throws IOException {
    int[] list = (int[]) value;
    rows++;
    repetitions.add(0, 1);
    if (list == null || list.length == 0) {
      definitions.add(0, 1);
      nulls++;
      count++;
    } else {
      repetitions.add(1, list.length - 1);
      definitions.add(DEFINED, list.length);
      int held = count - nulls;
      if (held + list.length > values.length) {
        values = Arrays.copyOf(values, Math.max(held + list.length, 4 * values.length));
      }
      System.arraycopy(list, 0, values, held, list.length);
      count += list.length;
    }
    if (count >= PAGE_VALUES) {
      finish();
    }
  }

  @Override
  public long bytes() {
    return pages.getMemSize() + (long) count * Integer.BYTES;
  }

  @Override
  public void finish() throws IOException {
    if (rows == 0) {
      return;
    }
    Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
    statistics.incrementNumNulls(nulls);
    if (count > nulls) {
      int least = Integer.MAX_VALUE;
      int most = Integer.MIN_VALUE;
      for (int i = 0; i < count - nulls; i++) {
        least = Math.min(least, values[i]);
        most = Math.max(most, values[i]);
      }
      statistics.updateStats(least);
      statistics.updateStats(most);
    }
    pages.writePageV2(
        rows,
        nulls,
        count,
        repetitions.take(),
        definitions.take(),
        Encoding.DELTA_BINARY_PACKED,
        IntDeltas.encode(values, count - nulls),
        statistics);
    rows = 0;
    nulls = 0;
    count = 0;
  }
}
