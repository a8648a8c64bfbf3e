package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.util.Arrays;

/**
 * A row as Parquet holds it, which is how the compact job copies it: no record's defaults or checks
 * can change what was stored.
 *
 * @param key orders rows as their sort columns do
 * @param cells for each leaf column: the number of entries if it repeats, the repetition and
 *     definition level of each entry, and the values of those that have one
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are only ever compared with compareTo.
record ShreddedRow(byte[] key, byte[] cells) implements Comparable<ShreddedRow> {
  private static final int OBJECT_BYTES = 72;

  /** Rows, one after another. */
  @FunctionalInterface
  interface Sink {
    void accept(ShreddedRow row) throws IOException;
  }

  long heapBytes() {
    return (long) OBJECT_BYTES + key.length + cells.length;
  }

  /** Zero only for exact repeats. */
  @Override
  public int compareTo(ShreddedRow other) {
    int order = Arrays.compareUnsigned(key, other.key);
    return order != 0 ? order : Arrays.compareUnsigned(cells, other.cells);
  }
}
