package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Column;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads flat records back. A column that the file lacks, or that is skipped, reads as null. */
public final class RecordFileReader<T extends Record> {
  private final List<Column> columns;
  private final Constructor<T> constructor;
  private final Set<String> wanted;

  public RecordFileReader(Class<T> row, Set<String> skipped) {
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
      // Closing a reader releases its options' codecs, so each file gets its own.
      ParquetReadOptions options =
          ParquetReadOptions.builder(new PlainParquetConfiguration())
              .withCodecFactory(new ZstdCodecs())
              .withRecordFilter(FilterCompat.get(rowGroups))
              .useBloomFilter(false)
              .usePageChecksumVerification(true)
              .build();
      try (ParquetFileReader reader =
          ParquetFileReader.open(new LocalInputFile(Path.of(file)), options)) {
        MessageType stored = reader.getFileMetaData().getSchema();
        MessageType schema =
            new MessageType(
                stored.getName(),
                stored.getFields().stream().filter(f -> wanted.contains(f.getName())).toList());
        reader.setRequestedSchema(schema);
        for (PageReadStore group = reader.readNextRowGroup();
            group != null;
            group = reader.readNextRowGroup()) {
          try (PageReadStore pages = group) {
            read(pages, schema, reader.getFileMetaData().getCreatedBy(), visitor);
          }
        }
      } catch (IOException | ReflectiveOperationException | RuntimeException failure) {
        throw new IllegalStateException("cannot read " + file, failure);
      }
    }
  }

  private void read(PageReadStore pages, MessageType schema, String createdBy, Consumer<T> visitor)
      throws ReflectiveOperationException {
    ColumnReadStoreImpl store =
        new ColumnReadStoreImpl(
            pages, new DummyRecordConverter(schema).getRootConverter(), schema, createdBy);
    List<String> names = columns.stream().map(Column::name).toList();
    ColumnCursor[] cursors = new ColumnCursor[columns.size()];
    for (ColumnDescriptor stored : schema.getColumns()) {
      int index = names.indexOf(stored.getPath()[0]);
      long values = pages.getPageReader(stored).getTotalValueCount();
      cursors[index] = new ColumnCursor(columns.get(index), store.getColumnReader(stored), values);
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
