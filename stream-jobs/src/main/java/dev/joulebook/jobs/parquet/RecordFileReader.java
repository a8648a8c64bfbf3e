package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.parquet.ParquetRuntimeException;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveComparator;
import org.jspecify.annotations.Nullable;

/**
 * Reads records back, but for lists of structs. A column that the file lacks, or that is skipped,
 * reads as null.
 */
public final class RecordFileReader<T extends Record> {
  /** An order for more hosts than this has no neighbour that wants the same rows. */
  private static final int FEW_KEYS = 64;

  private static final long MOST_VALUES_KEPT = 2_000_000;

  private final Class<T> row;
  private final Set<String> wanted;
  private final OpenFiles opened;

  private final Map<String, Object> standIns;

  public RecordFileReader(Class<T> row, Set<String> skipped, OpenFiles opened) {
    this(row, skipped, Map.of(), opened);
  }

  /** Skips columns that cannot be null, and gives every row these values for them. */
  public RecordFileReader(Class<T> row, Map<String, Object> standIns, OpenFiles opened) {
    this(row, standIns.keySet(), standIns, opened);
  }

  private RecordFileReader(
      Class<T> row, Set<String> skipped, Map<String, Object> standIns, OpenFiles opened) {
    this.standIns = standIns;
    this.opened = opened;
    this.row = row;
    wanted =
        Column.of(row).stream()
            .map(Column::name)
            .filter(name -> !skipped.contains(name))
            .collect(Collectors.toSet());
  }

  /**
   * Visits the rows whose first column, a run, host or service, is among {@code keys}.
   *
   * @param pruning rules out more row groups; the visitor still gets other rows of those that it
   *     keeps
   */
  public void read(
      List<String> files,
      Set<String> keys,
      @Nullable FilterPredicate pruning,
      Consumer<T> visitor) {
    read(files, keys, group -> true, pruning, visitor);
  }

  /** The same, without the row groups in which a column is known to be null throughout. */
  public void readWith(String column, List<String> files, Set<String> keys, Consumer<T> visitor) {
    read(files, keys, group -> !ConstantColumns.isNullThroughout(column, group), null, visitor);
  }

  /** No row that {@link #read} visits under this pruning has more in that column of longs. */
  public long upperBound(String column, List<String> files, FilterPredicate pruning) {
    long bound = Long.MIN_VALUE;
    for (String file : files) {
      try (ParquetFileReader reader = opened.open(file, group -> true, FilterCompat.get(pruning))) {
        for (BlockMetaData group : reader.getRowGroups()) {
          ColumnChunkMetaData chunk = RowCursor.chunksOf(group).get(List.of(column));
          Statistics<?> known = chunk == null ? null : chunk.getStatistics();
          bound =
              Math.max(
                  bound,
                  known != null && known.hasNonNullValue()
                      ? (Long) known.genericGetMax()
                      : Long.MAX_VALUE);
        }
      } catch (IOException | RuntimeException failure) {
        throw new UnreadableFileException(file, failure);
      }
    }
    return bound;
  }

  private void read(
      List<String> files,
      Set<String> keys,
      Predicate<BlockMetaData> useful,
      @Nullable FilterPredicate pruning,
      Consumer<T> visitor) {
    NavigableSet<Binary> sorted =
        new TreeSet<>(PrimitiveComparator.UNSIGNED_LEXICOGRAPHICAL_BINARY_COMPARATOR);
    keys.forEach(key -> sorted.add(Binary.fromString(key)));
    FilterCompat.Filter filter = pruning == null ? FilterCompat.NOOP : FilterCompat.get(pruning);
    for (String file : files) {
      try (ParquetFileReader reader =
          opened.open(file, group -> mayHoldAny(group, sorted) && useful.test(group), filter)) {
        MessageType schema = project(reader);
        for (BlockMetaData group : reader.getRowGroups()) {
          if (opened.keepsGroups()
              && keys.size() <= FEW_KEYS
              && ConstantColumns.in(group.getColumns().get(0)).isEmpty()
              && weight(group) <= MOST_VALUES_KEPT) {
            Map<String, List<Record>> rows = byKey(file, reader, group, schema);
            keys.forEach(
                key ->
                    rows.getOrDefault(key, List.of())
                        .forEach(each -> visitor.accept(row.cast(each))));
          } else {
            readNext(reader, group, schema, keys::contains, (key, each) -> visitor.accept(each));
          }
        }
      } catch (IOException | ReflectiveOperationException | RuntimeException failure) {
        throw new UnreadableFileException(file, failure);
      }
    }
  }

  /** Visits the rows at some positions of a file, each with its position. */
  public void read(String file, BitSet positions, ObjIntConsumer<T> visitor) {
    try (ParquetFileReader reader = opened.open(file, group -> true, FilterCompat.NOOP)) {
      MessageType schema = project(reader);
      int first = 0;
      for (BlockMetaData group : reader.getRowGroups()) {
        int end = Math.addExact(first, Math.toIntExact(group.getRowCount()));
        int last = positions.previousSetBit(end - 1);
        List<Object> place = List.of(file, group.getStartingPos(), row, wanted);
        RowCursor known = last < first ? null : opened.lastGroups().get(place);
        if (last < first || known != null) {
          reader.skipNextRowGroup();
        }
        if (known != null) {
          visit(known, positions, first, last, visitor);
        } else if (last >= first) {
          try (PageReadStore pages = reader.readNextRowGroup()) {
            RowCursor cursor = cursor(reader, pages, group, schema);
            visit(cursor, positions, first, last, visitor);
            if (!cursor.isStepwise() && last == positions.length() - 1) {
              opened.lastGroups().put(place, cursor, 1);
            }
          }
        }
        first = end;
      }
    } catch (IOException | ReflectiveOperationException | ParquetRuntimeException failure) {
      throw new UnreadableFileException(file, failure);
    }
  }

  private void visit(
      RowCursor cursor, BitSet positions, int first, int last, ObjIntConsumer<T> visitor)
      throws ReflectiveOperationException {
    for (int at = positions.nextSetBit(first);
        at >= 0 && at <= last;
        at = positions.nextSetBit(at + 1)) {
      cursor.moveTo(at - first);
      visitor.accept(row.cast(cursor.record()), at);
    }
  }

  private MessageType project(ParquetFileReader reader) {
    MessageType stored = reader.getFileMetaData().getSchema();
    MessageType schema =
        new MessageType(
            stored.getName(),
            stored.getFields().stream().filter(f -> wanted.contains(f.getName())).toList());
    reader.setRequestedSchema(schema);
    return schema;
  }

  /**
   * Parquet's own filter for a set would keep every row group between its least and its greatest
   * key.
   */
  private static boolean mayHoldAny(BlockMetaData group, NavigableSet<Binary> keys) {
    Statistics<?> first = group.getColumns().get(0).getStatistics();
    return first == null
        || !first.hasNonNullValue()
        || !keys.subSet((Binary) first.genericGetMin(), true, (Binary) first.genericGetMax(), true)
            .isEmpty();
  }

  private long weight(BlockMetaData group) {
    return group.getColumns().stream()
        .filter(chunk -> wanted.contains(chunk.getPath().toArray()[0]))
        .mapToLong(ColumnChunkMetaData::getValueCount)
        .sum();
  }

  /** Many small runs share a row group, and would otherwise each decode all of it. */
  private Map<String, List<Record>> byKey(
      String file, ParquetFileReader reader, BlockMetaData group, MessageType schema)
      throws IOException, ReflectiveOperationException {
    List<Object> place = List.of(file, group.getStartingPos(), row, wanted);
    Map<String, List<Record>> known = opened.groups().get(place);
    if (known != null) {
      reader.skipNextRowGroup();
      return known;
    }
    Map<String, List<Record>> rows = new HashMap<>();
    readNext(
        reader,
        group,
        schema,
        key -> true,
        (key, each) -> rows.computeIfAbsent(key, unused -> new ArrayList<>()).add(each));
    opened.groups().put(place, rows, weight(group));
    return rows;
  }

  private void readNext(
      ParquetFileReader reader,
      BlockMetaData group,
      MessageType schema,
      Predicate<String> keys,
      BiConsumer<String, T> visitor)
      throws IOException, ReflectiveOperationException {
    try (PageReadStore pages = reader.readNextRowGroup()) {
      RowCursor cursor = cursor(reader, pages, group, schema);
      for (int at = 0, rows = Math.toIntExact(pages.getRowCount()); at < rows; at++) {
        if (cursor.moveTo(at) instanceof String key && keys.test(key)) {
          visitor.accept(key, row.cast(cursor.record()));
        }
      }
    }
  }

  private RowCursor cursor(
      ParquetFileReader reader, PageReadStore pages, BlockMetaData group, MessageType schema)
      throws IOException {
    ColumnReadStoreImpl store =
        new ColumnReadStoreImpl(
            pages,
            new DummyRecordConverter(schema).getRootConverter(),
            schema,
            reader.getFileMetaData().getCreatedBy());
    RowCursor cursor =
        new RowCursor(row, List.of(), schema, pages, store, RowCursor.chunksOf(group));
    standIns.forEach(cursor::fix);
    return cursor;
  }
}
