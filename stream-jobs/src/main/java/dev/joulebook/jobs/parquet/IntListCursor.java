package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.PageReader;
import org.jspecify.annotations.Nullable;

/** Reads back what {@link IntListPages} wrote, a run of levels at a time rather than an element. */
final class IntListCursor implements Cursor {
  private final PageReader pages;
  private int[] values = {};
  private int taken;

  /** Of the page's rows; 0 for a null. */
  private int[] lengths = {};

  private int row;

  IntListCursor(PageReader pages) {
    this.pages = pages;
  }

  @Override
  public @Nullable Object next() {
    if (row == lengths.length) {
      nextPage();
    }
    int length = lengths[row++];
    if (length == 0) {
      return null;
    }
    taken += length;
    return Arrays.copyOfRange(values, taken - length, taken);
  }

  private void nextPage() {
    DataPageV2 page = (DataPageV2) pages.readPage();
    lengths = new int[page.getRowCount()];
    row = 0;
    try (InputStream repetitions = page.getRepetitionLevels().toInputStream();
        InputStream definitions = page.getDefinitionLevels().toInputStream()) {
      for (int rows = 0; repetitions.available() > 0; ) {
        int times = BytesUtils.readUnsignedVarInt(repetitions) >>> 1;
        if (repetitions.read() == 0) {
          Arrays.fill(lengths, rows, rows + times, 1);
          rows += times;
        } else {
          lengths[rows - 1] += times;
        }
      }
      for (int next = 0; definitions.available() > 0; ) {
        int left = BytesUtils.readUnsignedVarInt(definitions) >>> 1;
        boolean defined = definitions.read() != 0;
        for (; left > 0; next++) {
          left -= lengths[next];
          lengths[next] = defined ? lengths[next] : 0;
        }
      }
      values = IntDeltas.decode(ZstdCodecs.bytes(page.getData()));
      taken = 0;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
