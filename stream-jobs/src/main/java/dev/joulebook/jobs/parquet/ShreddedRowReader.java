package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.RewriteOrder;
import dev.joulebook.model.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;

/** Reads a file of any format as rows of its table's present schema. */
final class ShreddedRowReader {
  /** How to make a column of the present schema from the stored leaf with this index. */
  private record Source(
      ColumnDescriptor column, int leaf, boolean stored, int repetition, int definition) {}

  private final ParquetFileReader file;
  private final MessageType stored;
  private final List<Source> sources;
  private final List<Source> sortSources;
  private final DataOutputSerializer buffer = new DataOutputSerializer(256);

  private ShreddedRowReader(ParquetFileReader file, MessageType schema, List<String> sortOrder) {
    this.file = file;
    stored = file.getFileMetaData().getSchema();
    stored.getColumns().forEach(leaf -> requireIn(schema, leaf));
    sources = schema.getColumns().stream().map(this::source).toList();
    sortSources =
        sortOrder.stream()
            .map(name -> source(schema.getColumnDescription(new String[] {name})))
            .filter(Source::stored)
            .toList();
  }

  /** Returns the number of rows in the file, with those that are dropped. */
  static long read(RewriteOrder.Input input, Table table, OpenFiles opened, ShreddedRow.Sink rows)
      throws IOException {
    // What fails in the sink, such as a full disk, is no fault of the file.
    ShreddedRow.Sink unblamed =
        row -> {
          try {
            rows.accept(row);
          } catch (IOException failure) {
            throw new UncheckedIOException(failure);
          }
        };
    try (ParquetFileReader file = opened.open(input.file(), group -> true, FilterCompat.NOOP)) {
      return new ShreddedRowReader(file, ParquetSchema.of(table.columns()), table.sortOrder())
          .readGroups(input.dropped(), unblamed);
    } catch (UncheckedIOException ofSink) {
      throw ofSink.getCause();
    } catch (IOException | RuntimeException failure) {
      throw new UnreadableFileException(input.file(), failure);
    }
  }

  /** Copying the other columns alone would lose this one's values. */
  private static void requireIn(MessageType schema, ColumnDescriptor leaf) {
    ColumnDescriptor present =
        schema.containsPath(leaf.getPath()) ? schema.getColumnDescription(leaf.getPath()) : null;
    if (present == null
        || present.getPrimitiveType().getPrimitiveTypeName()
            != leaf.getPrimitiveType().getPrimitiveTypeName()
        || present.getMaxDefinitionLevel() != leaf.getMaxDefinitionLevel()) {
      throw new IllegalStateException(
          "this release does not know its column " + String.join(".", leaf.getPath()));
    }
  }

  private Source source(ColumnDescriptor column) {
    List<String[]> paths = stored.getPaths();
    int nearest = 0;
    int sharedNames = 0;
    for (int leaf = 0; leaf < paths.size(); leaf++) {
      int differsAt = Arrays.mismatch(paths.get(leaf), column.getPath());
      if (differsAt < 0) {
        return new Source(column, leaf, true, 0, 0);
      } else if (differsAt > sharedNames) {
        nearest = leaf;
        sharedNames = differsAt;
      }
    }
    String[] group = Arrays.copyOf(column.getPath(), sharedNames);
    return new Source(
        column,
        nearest,
        false,
        stored.getMaxRepetitionLevel(group),
        stored.getMaxDefinitionLevel(group));
  }

  private long readGroups(BitSet dropped, ShreddedRow.Sink rows) throws IOException {
    int first = 0;
    for (BlockMetaData group : file.getRowGroups()) {
      int end = Math.toIntExact(first + group.getRowCount());
      if (dropped.nextClearBit(first) >= end) {
        file.skipNextRowGroup();
      } else {
        try (PageReadStore pages = file.readNextRowGroup()) {
          List<LeafReader> leaves = leaves(pages);
          for (int position = first; position < end; position++) {
            for (LeafReader leaf : leaves) {
              leaf.nextRow();
            }
            if (!dropped.get(position)) {
              rows.accept(new ShreddedRow(key(leaves), cells(leaves)));
            }
          }
        }
      }
      first = end;
    }
    return first;
  }

  private List<LeafReader> leaves(PageReadStore pages) {
    ColumnReadStoreImpl store =
        new ColumnReadStoreImpl(
            pages,
            new DummyRecordConverter(stored).getRootConverter(),
            stored,
            file.getFileMetaData().getCreatedBy());
    return stored.getColumns().stream()
        .map(leaf -> new LeafReader(store.getColumnReader(leaf)))
        .toList();
  }

  private byte[] key(List<LeafReader> leaves) throws IOException {
    buffer.clear();
    for (Source source : sortSources) {
      leaves.get(source.leaf).writeKey(buffer);
    }
    return buffer.getCopyOfBuffer();
  }

  private byte[] cells(List<LeafReader> leaves) throws IOException {
    buffer.clear();
    for (Source source : sources) {
      if (source.stored) {
        leaves.get(source.leaf).writeCell(buffer);
      } else {
        leaves
            .get(source.leaf)
            .writeNulls(source.column, source.repetition, source.definition, buffer);
      }
    }
    return buffer.getCopyOfBuffer();
  }
}
