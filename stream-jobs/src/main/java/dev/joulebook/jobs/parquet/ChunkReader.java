package dev.joulebook.jobs.parquet;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.ColumnVector;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole column chunk into a {@link ColumnVector}, with Parquet's decoders. Unlike its
 * {@code ColumnReader}, it has one loop for each type, and decodes each text of a dictionary once.
 */
final class ChunkReader {
  private final ColumnDescriptor leaf;
  private final StoredValues stored;
  private final ColumnVector vector;
  private final @Nullable Dictionary dictionary;
  private final @Nullable Object[] texts;
  private int[] list = new int[64];

  private ChunkReader(Column column, ColumnDescriptor leaf, PageReader pages) throws IOException {
    this.leaf = leaf;
    stored = new StoredValues(column);
    vector = new ColumnVector(column.kind());
    DictionaryPage page = pages.readDictionaryPage();
    dictionary = page == null ? null : page.getEncoding().initDictionary(leaf, page);
    texts = new Object[page == null ? 0 : page.getDictionarySize()];
  }

  /** It takes a top-level column of plain values or of {@code int[]}, in pages of version 2. */
  static boolean reads(Column column, ColumnChunkMetaData chunk) {
    EncodingStats encodings = chunk.getEncodingStats();
    return encodings != null
        && encodings.usesV2Pages()
        && (column.javaType() == int[].class || column.children().isEmpty());
  }

  static ColumnVector read(Column column, ColumnDescriptor leaf, PageReader pages, int rows)
      throws IOException {
    ChunkReader chunk = new ChunkReader(column, leaf, pages);
    chunk.vector.reserve(rows);
    while (pages.readPage() instanceof DataPageV2 page) {
      if (column.kind() == Column.Kind.LIST) {
        chunk.readLists(page);
      } else {
        chunk.readValues(page);
      }
    }
    if (chunk.vector.size() != rows) {
      throw new IOException("column " + column.name() + " has not as many rows as its group");
    }
    return chunk.vector;
  }

  private void readValues(DataPageV2 page) throws IOException {
    ValuesReader values = values(page);
    RunLengthBitPackingHybridDecoder definition = levels(page.getDefinitionLevels(), 1);
    boolean coded = page.getDataEncoding().usesDictionary();
    int present = page.getNullCount() == 0 ? page.getValueCount() : 0;
    for (int left = page.getValueCount() - present; left > 0; left--) {
      if (definition.readInt() > 0) {
        present++;
      } else {
        read(values, present, coded);
        present = 0;
        vector.add(null);
      }
    }
    read(values, present, coded);
  }

  /** A loop for each type, which the compiler then has to learn only once. */
  private void read(ValuesReader values, int count, boolean coded) {
    switch (vector.kind()) {
      case INT -> readIntegers(values, count);
      case LONG, TIME -> readLongs(values, count);
      default -> {
        if (coded && vector.kind() == Column.Kind.TEXT) {
          readCodedTexts(values, count);
        } else {
          readOthers(values, count);
        }
      }
    }
  }

  private void readIntegers(ValuesReader values, int count) {
    for (int i = 0; i < count; i++) {
      vector.addNumber(values.readInteger());
    }
  }

  private void readLongs(ValuesReader values, int count) {
    for (int i = 0; i < count; i++) {
      vector.addNumber(values.readLong());
    }
  }

  private void readCodedTexts(ValuesReader values, int count) {
    for (int i = 0; i < count; i++) {
      vector.add(text(values.readValueDictionaryId()));
    }
  }

  private void readOthers(ValuesReader values, int count) {
    for (int i = 0; i < count; i++) {
      switch (vector.kind()) {
        case DOUBLE -> vector.addNumber(Double.doubleToRawLongBits(values.readDouble()));
        case BOOLEAN -> vector.add(values.readBoolean());
        default -> vector.add(stored.of(values.readBytes()));
      }
    }
  }

  private Object text(int id) {
    Object text = texts[id];
    if (text == null) {
      text = stored.of(requireNonNull(dictionary).decodeToBinary(id));
      texts[id] = text;
    }
    return text;
  }

  /** An empty list reads as null. A page of version 2 ends with a row. */
  private void readLists(DataPageV2 page) throws IOException {
    ValuesReader values = values(page);
    int defined = leaf.getMaxDefinitionLevel();
    RunLengthBitPackingHybridDecoder repetition = levels(page.getRepetitionLevels(), 1);
    RunLengthBitPackingHybridDecoder definition = levels(page.getDefinitionLevels(), defined);
    int size = 0;
    for (int entry = 0, entries = page.getValueCount(); entry < entries; entry++) {
      if (repetition.readInt() == 0 && entry > 0) {
        vector.add(size == 0 ? null : Arrays.copyOf(list, size));
        size = 0;
      }
      // The page's count of nulls is no short cut, since it rests on statistics that gaps lack.
      if (definition.readInt() == defined) {
        list = size < list.length ? list : Arrays.copyOf(list, 2 * size);
        list[size++] = values.readInteger();
      }
    }
    if (page.getValueCount() > 0) {
      vector.add(size == 0 ? null : Arrays.copyOf(list, size));
    }
  }

  private ValuesReader values(DataPageV2 page) throws IOException {
    Encoding encoding = page.getDataEncoding();
    ValuesReader values =
        encoding.usesDictionary()
            ? encoding.getDictionaryBasedValuesReader(leaf, ValuesType.VALUES, dictionary)
            : encoding.getValuesReader(leaf, ValuesType.VALUES);
    values.initFromPage(page.getValueCount(), page.getData().toInputStream());
    return values;
  }

  private static RunLengthBitPackingHybridDecoder levels(BytesInput bytes, int highest)
      throws IOException {
    return new RunLengthBitPackingHybridDecoder(
        BytesUtils.getWidthFromMaxInt(highest), bytes.toInputStream());
  }
}
