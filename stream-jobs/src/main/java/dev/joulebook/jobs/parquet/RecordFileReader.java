package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Column;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads flat records back. A column that the file lacks, or that is skipped, reads as null. */
public final class RecordFileReader<T extends Record> {
  private final List<Column> columns;
  private final Constructor<T> constructor;
  private final Set<String> wanted;
  private final Footers footers;

  public RecordFileReader(Class<T> row, Set<String> skipped, Footers footers) {
    this.footers = footers;
    columns = Column.of(row);
    wanted =
        columns.stream()
            .map(Column::name)
            .filter(name -> !skipped.contains(name))
            .collect(Collectors.toSet());
    try {
      constructor =
          row.getConstructor(columns.stream().map(Column::javaType).toArray(Class[]::new));
    } catch (NoSuchMethodException impossible) {
      throw new LinkageError(row + " is not a public record", impossible);
    }
  }

  /**
   * {@code rowGroups} only prunes: the visitor also gets other rows of the groups that it keeps.
   */
  public void read(List<String> files, FilterPredicate rowGroups, Consumer<T> visitor) {
    for (String file : files) {
      try (ParquetFileReader reader = footers.open(file, FilterCompat.get(rowGroups))) {
        MessageType stored = reader.getFileMetaData().getSchema();
        MessageType schema =
            new MessageType(
                stored.getName(),
                stored.getFields().stream().filter(f -> wanted.contains(f.getName())).toList());
        reader.setRequestedSchema(schema);
        for (BlockMetaData group : reader.getRowGroups()) {
          try (PageReadStore pages = reader.readNextRowGroup()) {
            read(pages, withValues(schema, group), reader.getFileMetaData(), visitor);
          }
        }
      } catch (IOException | ReflectiveOperationException | RuntimeException failure) {
        throw new IllegalStateException("cannot read " + file, failure);
      }
    }
  }

  /** Most optional columns are null throughout, and need no stepping through. */
  private static MessageType withValues(MessageType schema, BlockMetaData group) {
    Set<String> empty =
        group.getColumns().stream()
            .filter(
                chunk ->
                    chunk.getStatistics() != null
                        && chunk.getStatistics().isNumNullsSet()
                        && chunk.getStatistics().getNumNulls() == chunk.getValueCount())
            .map(chunk -> chunk.getPath().toArray()[0])
            .collect(Collectors.toSet());
    return new MessageType(
        schema.getName(),
        schema.getFields().stream().filter(field -> !empty.contains(field.getName())).toList());
  }

  private void read(PageReadStore pages, MessageType schema, FileMetaData file, Consumer<T> visitor)
      throws ReflectiveOperationException {
    ColumnReadStoreImpl store =
        new ColumnReadStoreImpl(
            pages,
            new DummyRecordConverter(schema).getRootConverter(),
            schema,
            file.getCreatedBy());
    List<String> names = columns.stream().map(Column::name).toList();
    Cursor[] cursors = new Cursor[columns.size()];
    for (ColumnDescriptor stored : schema.getColumns()) {
      int index = names.indexOf(stored.getPath()[0]);
      long values = pages.getPageReader(stored).getTotalValueCount();
      cursors[index] =
          stored.getMaxRepetitionLevel() > 0
                  && file.getKeyValueMetaData().containsKey(IntListPages.MARK)
              ? new IntListCursor(pages.getPageReader(stored))
              : new ColumnCursor(columns.get(index), store.getColumnReader(stored), values);
    }
    @Nullable Object[] values = new Object[cursors.length];
    for (long row = 0; row < pages.getRowCount(); row++) {
      for (int i = 0; i < cursors.length; i++) {
        values[i] = cursors[i] == null ? null : cursors[i].next();
      }
      visitor.accept(constructor.newInstance(values));
    }
  }
}
