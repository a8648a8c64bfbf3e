package dev.joulebook.jobs.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.jspecify.annotations.Nullable;

/**
 * Writes a column of integer lists a row at a time. Parquet's own writer works out both levels and
 * the statistics for every element, which for chunk gaps is most of an import's time.
 */
final class IntListPages {
  /** In the footer of a file whose lists were written here. */
  static final String MARK = "joulebook.list-runs";

  private static final int PAGE_VALUES = 1 << 16;

  /** The list is there, it has an element, and the element is not null. */
  private static final int DEFINED = 3;

  private final ColumnDescriptor column;
  private final PageWriter pages;
  private final DeltaBinaryPackingValuesWriterForInteger values =
      new DeltaBinaryPackingValuesWriterForInteger(
          1 << 12, 1 << 18, HeapByteBufferAllocator.getInstance());
  private final Runs repetitions = new Runs();
  private final Runs definitions = new Runs();
  private int rows;
  private int nulls;
  private int count;
  private int least = Integer.MAX_VALUE;
  private int most = Integer.MIN_VALUE;

  IntListPages(ColumnDescriptor column, PageWriter pages) {
    this.column = column;
    this.pages = pages;
  }

  /** An empty list is stored as null. */
  void add(int @Nullable [] list) throws IOException {
    rows++;
    repetitions.add(0, 1);
    if (list == null || list.length == 0) {
      definitions.add(0, 1);
      nulls++;
      count++;
    } else {
      repetitions.add(1, list.length - 1);
      definitions.add(DEFINED, list.length);
      count += list.length;
      for (int value : list) {
        values.writeInteger(value);
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
    }
    if (count >= PAGE_VALUES) {
      flush();
    }
  }

  long bytes() {
    return pages.getMemSize() + values.getBufferedSize();
  }

  void flush() throws IOException {
    if (rows == 0) {
      return;
    }
    Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
    statistics.incrementNumNulls(nulls);
    if (count > nulls) {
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
        values.getBytes(),
        statistics);
    values.reset();
    rows = 0;
    nulls = 0;
    count = 0;
    least = Integer.MAX_VALUE;
    most = Integer.MIN_VALUE;
  }

  /** Levels in the run-length half of Parquet's hybrid encoding. */
  private static final class Runs {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private int level;
    private int length;

    void add(int next, int times) {
      if (times > 0 && next != level) {
        end();
        level = next;
      }
      length += times;
    }

    BytesInput take() {
      end();
      BytesInput all = BytesInput.from(bytes.toByteArray());
      bytes.reset();
      return all;
    }

    private void end() {
      if (length > 0) {
        int header = length << 1;
        for (; header > 0x7f; header >>>= 7) {
          bytes.write(header | 0x80);
        }
        bytes.write(header);
        bytes.write(level);
        length = 0;
      }
    }
  }
}
