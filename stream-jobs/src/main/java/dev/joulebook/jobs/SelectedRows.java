package dev.joulebook.jobs;

import java.util.function.BiConsumer;
import java.io.IOException;
import java.util.function.IntPredicate;
import java.util.List;
import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.RecordFileReader;
import dev.joulebook.model.table.RowSelection;
import java.io.Serializable;
import java.util.Set;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;

/** Reads the rows that an order selects, a file at a time. */
record SelectedRows(List<RowSelection> selections, StorageFolder staging) implements Serializable {
  /** The visitor also gets a test for the row's marks. */
  <T extends Record> void read(long number, Class<T> type, BiConsumer<T, IntPredicate> visitor) throws IOException {
    RowSelection selection = selections.get((int) number);
    Storage storage = staging.storage();
    storage.fetch(List.of(selection.file()));
    new RecordFileReader<>(type, Set.of(), new OpenFiles(storage.readFolder(), 1))
        .read(selection.file(), selection.rows(), (row, position) -> visitor.accept(row, mark -> selection.isMarked(mark, position)));
  }
}
