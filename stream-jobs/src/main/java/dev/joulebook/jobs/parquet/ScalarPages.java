package dev.joulebook.jobs.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.Words;
import java.io.IOException;
import java.util.Objects;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.impl.ColumnWriteStoreV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriteStore;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a column of single values. Most columns of a row group hold one value throughout, or none,
 * so rows are only counted until one differs, and Parquet's own writer takes over from there.
 */
final class ScalarPages implements ColumnPages {
  private final ColumnDescriptor column;
  private final PageWriteStore pages;
  private final ParquetProperties properties;
  private @Nullable Object constant;
  private int constantRows;
  private @Nullable Varied varied;

  ScalarPages(ColumnDescriptor column, PageWriteStore pages, ParquetProperties properties) {
    this.column = column;
    this.pages = pages;
    this.properties = properties;
  }

  @Override
  public void add(@Nullable Object value) {
    if (varied != null) {
      varied.add(value);
    } else if (constantRows == 0 || Objects.equals(value, constant)) {
      constant = value;
      constantRows++;
    } else {
      vary().add(value);
    }
  }

  @Override
  public long bytes() {
    return varied == null ? 0 : varied.store.getBufferedSize();
  }

  @Override
  public void finish() throws IOException {
    // Truth values have no dictionary, and the statistics of doubles have rules for NaN and zero.
    if (varied == null && (constant instanceof Boolean || constant instanceof Double)) {
      vary();
    }
    if (varied != null) {
      varied.store.flush();
      varied.store.close();
    } else {
      writeConstant();
    }
  }

  private Varied vary() {
    Varied started =
        new Varied(
            new ColumnWriteStoreV2(
                new MessageType("row", column.getPrimitiveType()), pages, properties),
            column);
    for (int i = 0; i < constantRows; i++) {
      started.add(constant);
    }
    varied = started;
    return started;
  }

  /** One page, which names the only entry of a dictionary in every row. */
  private void writeConstant() throws IOException {
    PageWriter chunk = pages.getPageWriter(column);
    Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
    int rows = constantRows;
    if (constant == null) {
      statistics.incrementNumNulls(rows);
      chunk.writePageV2(
          rows,
          rows,
          rows,
          BytesInput.empty(),
          Runs.of(0, rows),
          Encoding.PLAIN,
          BytesInput.empty(),
          statistics);
      return;
    }
    BytesInput entry;
    if (constant instanceof Integer number) {
      statistics.updateStats(number.intValue());
      entry = BytesInput.fromInt(number);
    } else if (constant instanceof Long number) {
      statistics.updateStats(number.longValue());
      entry = BytesInput.from(BytesUtils.longToBytes(number));
    } else {
      Binary text = bytesOf(constant);
      statistics.updateStats(text);
      entry =
          BytesInput.concat(BytesInput.fromInt(text.length()), BytesInput.from(text.getBytes()));
    }
    chunk.writeDictionaryPage(new DictionaryPage(entry, 1, Encoding.PLAIN));
    BytesInput oneBitWide = BytesInput.from(new byte[] {1});
    chunk.writePageV2(
        rows,
        0,
        rows,
        BytesInput.empty(),
        Runs.of(1, rows),
        Encoding.RLE_DICTIONARY,
        BytesInput.concat(oneBitWide, Runs.of(0, rows)),
        statistics);
  }

  private static Binary bytesOf(Object text) {
    return Binary.fromConstantByteArray(
        (text instanceof Enum<?> named ? Words.label(named) : (String) text).getBytes(UTF_8));
  }

  private static final class Varied {
    private final ColumnWriteStore store;
    private final ColumnWriter writer;
    private @Nullable Object lastText;
    private Binary lastBytes = Binary.EMPTY;

    Varied(ColumnWriteStore store, ColumnDescriptor column) {
      this.store = store;
      writer = store.getColumnWriter(column);
    }

    void add(@Nullable Object value) {
      if (value == null) {
        writer.writeNull(0, 0);
      } else if (value instanceof Long number) {
        writer.write(number.longValue(), 0, 1);
      } else if (value instanceof Integer number) {
        writer.write(number.intValue(), 0, 1);
      } else if (value instanceof Double number) {
        writer.write(number.doubleValue(), 0, 1);
      } else if (value instanceof Boolean truth) {
        writer.write(truth.booleanValue(), 0, 1);
      } else {
        if (!value.equals(lastText)) {
          lastText = value;
          lastBytes = bytesOf(value);
        }
        writer.write(lastBytes, 0, 1);
      }
      store.endRecord();
    }
  }
}
