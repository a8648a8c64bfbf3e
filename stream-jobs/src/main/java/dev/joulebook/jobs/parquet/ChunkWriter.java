package dev.joulebook.jobs.parquet;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.ColumnVector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.factory.DefaultV2ValuesWriterFactory;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.io.api.Binary;

/**
 * Writes a {@link ColumnVector} as the pages of one column chunk, with Parquet's encoders. Its
 * {@code ColumnWriter} must be called for every row, even of a column that is the same in all.
 */
final class ChunkWriter {
  private static final int GAPS_A_PAGE = 1 << 16;
  private static final int MOST_IN_DICTIONARY = 4096;
  private static final int SLAB_BYTES = 1 << 17;
  private static final ParquetProperties ENCODERS =
      ParquetProperties.builder()
          .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
          .withValuesWriterFactory(new DefaultV2ValuesWriterFactory())
          .withDictionaryEncoding(false)
          .build();

  private final ColumnVector vector;
  private final ColumnDescriptor leaf;
  private final PageWriter pages;
  private final int rows;
  private Statistics<?> statistics;

  private ChunkWriter(ColumnVector vector, ColumnDescriptor leaf, PageWriter pages) {
    this.vector = vector;
    this.leaf = leaf;
    this.pages = pages;
    rows = vector.size();
    statistics = Statistics.createStats(leaf.getPrimitiveType());
  }

  /** Of a top-level column: a plain value, or an {@code int[]}. */
  static void write(ColumnVector vector, ColumnDescriptor leaf, PageWriter pages)
      throws IOException {
    ChunkWriter chunk = new ChunkWriter(vector, leaf, pages);
    if (vector.isNullThroughout()) {
      chunk.writePage(Encoding.PLAIN, BytesInput.empty());
    } else if (vector.kind() == Column.Kind.LIST) {
      chunk.writeLists();
    } else if (!chunk.writeWithDictionary()) {
      chunk.writeEach();
    }
  }

  /** Declines where few values repeat, or another encoding does better. */
  private boolean writeWithDictionary() throws IOException {
    Column.Kind kind = vector.kind();
    if (kind == Column.Kind.BOOLEAN
        || !(vector.isUniform() || (kind == Column.Kind.TEXT && !leaf.getPath()[0].equals("id")))) {
      return false;
    }
    Map<Object, Integer> places = new LinkedHashMap<>();
    int[] ids = new int[vector.entries()];
    int count = 0;
    for (int row = 0; row < ids.length; row++) {
      Object value = vector.get(row);
      if (value != null) {
        Integer place = places.get(value);
        ids[count++] = place == null ? places.size() : place;
        if (place == null) {
          if (places.size() == MOST_IN_DICTIONARY) {
            return false;
          }
          places.put(value, places.size());
        }
      }
    }
    try (ValuesWriter entries = plain();
        RunLengthBitPackingHybridEncoder out = encoder(places.size())) {
      places.keySet().forEach(value -> write(value, entries));
      pages.writeDictionaryPage(
          new DictionaryPage(entries.getBytes(), places.size(), Encoding.PLAIN));
      for (int i = 0; i < count; i++) {
        out.writeInt(ids[i]);
      }
      byte[] width = {(byte) BytesUtils.getWidthFromMaxInt(places.size())};
      writePage(
          Encoding.RLE_DICTIONARY,
          BytesInput.concat(
              BytesInput.from(width), vector.isUniform() ? run(0, rows) : out.toBytes()));
    }
    return true;
  }

  private void writeEach() throws IOException {
    // Deltas of hashes and of ids take longer than zstd does, and save little.
    boolean scattered =
        switch (vector.kind()) {
          case TEXT, LONG, DOUBLE -> true;
          default -> false;
        };
    try (ValuesWriter out = scattered ? plain() : ENCODERS.newValuesWriter(leaf)) {
      if (vector.isNumeric() && vector.kind() != Column.Kind.DOUBLE) {
        writeIntegers(out);
      } else {
        for (int row = 0; row < rows; row++) {
          Object value = vector.get(row);
          if (value != null) {
            write(value, out);
          }
        }
      }
      writePage(out.getEncoding(), out.getBytes());
    }
  }

  private void writeIntegers(ValuesWriter out) {
    boolean narrow = vector.kind() == Column.Kind.INT;
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      if (!vector.isNull(row)) {
        long number = vector.number(row);
        least = Math.min(least, number);
        most = Math.max(most, number);
        if (narrow) {
          out.writeInteger((int) number);
        } else {
          out.writeLong(number);
        }
      }
    }
    for (long bound : least <= most ? new long[] {least, most} : new long[0]) {
      if (narrow) {
        statistics.updateStats((int) bound);
      } else {
        statistics.updateStats(bound);
      }
    }
  }

  private void write(Object value, ValuesWriter out) {
    if (value instanceof Integer number) {
      out.writeInteger(number);
      statistics.updateStats(number);
    } else if (value instanceof Long number) {
      out.writeLong(number);
      statistics.updateStats(number);
    } else if (value instanceof Double number) {
      out.writeDouble(number);
      statistics.updateStats(number);
    } else if (value instanceof Boolean truth) {
      out.writeBoolean(truth);
      statistics.updateStats(truth);
    } else {
      Binary bytes = StoredValues.utf8(value);
      out.writeBytes(bytes);
      statistics.updateStats(bytes);
    }
  }

  private void writePage(Encoding encoding, BytesInput values) throws IOException {
    int nulls = vector.isNullThroughout() ? rows : 0;
    for (int row = 0; row < rows && !vector.isUniform(); row++) {
      nulls += vector.isNull(row) ? 1 : 0;
    }
    statistics.incrementNumNulls(nulls);
    try (RunLengthBitPackingHybridEncoder mixed = encoder(1)) {
      boolean alike = nulls == 0 || nulls == rows;
      for (int row = 0; row < rows && !alike; row++) {
        mixed.writeInt(vector.isNull(row) ? 0 : 1);
      }
      pages.writePageV2(
          rows,
          nulls,
          rows,
          leaf.getMaxRepetitionLevel() > 0 ? run(0, rows) : BytesInput.empty(),
          alike ? run(nulls == 0 ? 1 : 0, rows) : mixed.toBytes(),
          encoding,
          values,
          statistics);
    }
  }

  /** Without statistics, which would cost time and tell nothing. */
  private void writeLists() throws IOException {
    statistics = Statistics.noopStats(leaf.getPrimitiveType());
    for (int row = 0; row < rows; ) {
      ByteArrayOutputStream repetition = new ByteArrayOutputStream();
      ByteArrayOutputStream definition = new ByteArrayOutputStream();
      int first = row;
      int values = 0;
      int nulls = 0;
      try (ValuesWriter out = ENCODERS.newValuesWriter(leaf)) {
        for (; row < rows && values < GAPS_A_PAGE; row++) {
          int[] list = (int[]) vector.get(row);
          int length = list == null ? 0 : list.length;
          writeRun(0, 1, repetition);
          if (length == 0) {
            writeRun(list == null ? 0 : 1, 1, definition);
            nulls++;
            continue;
          } else if (length > 1) {
            writeRun(1, length - 1, repetition);
          }
          writeRun(leaf.getMaxDefinitionLevel(), length, definition);
          for (int number : requireNonNull(list)) {
            out.writeInteger(number);
          }
          values += length;
        }
        pages.writePageV2(
            row - first,
            nulls,
            values + nulls,
            BytesInput.from(repetition),
            BytesInput.from(definition),
            out.getEncoding(),
            out.getBytes(),
            statistics);
      }
    }
  }

  private static BytesInput run(int value, int times) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    writeRun(value, times, bytes);
    return BytesInput.from(bytes);
  }

  /** One run of the hybrid encoding, for which its encoder would take a call for each value. */
  private static void writeRun(int value, int times, ByteArrayOutputStream out) throws IOException {
    BytesUtils.writeUnsignedVarInt(times << 1, out);
    out.write(value);
  }

  private RunLengthBitPackingHybridEncoder encoder(int highest) {
    return new RunLengthBitPackingHybridEncoder(
        BytesUtils.getWidthFromMaxInt(highest), 64, SLAB_BYTES, ENCODERS.getAllocator());
  }

  private ValuesWriter plain() {
    return new PlainValuesWriter(64, SLAB_BYTES, ENCODERS.getAllocator());
  }
}
