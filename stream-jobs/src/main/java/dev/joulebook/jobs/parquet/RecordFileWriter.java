package dev.joulebook.jobs.parquet;

import dev.joulebook.model.event.Request;
import dev.joulebook.model.table.Column;
import java.io.Closeable;
import java.io.IOException;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes records of one class as a Parquet file. */
public final class RecordFileWriter implements Closeable {
  /**
   * A run of this many rows gets its row groups to itself, so that settling it reads nothing else.
   */
  private static final int ROWS_OF_A_RUN = 1024;

  private record Open(RowGroupWriter.Group group, RecordShredder shredder) {}

  private final MessageType schema;
  private final RowGroupWriter file;
  private @Nullable Open open;
  private String run = "";
  private long rowsOfRun;
  private int rowGroups;

  public RecordFileWriter(OutputFile output, Class<?> row, long groupBytes) throws IOException {
    schema = ParquetSchema.of(Column.of(row));
    file = new RowGroupWriter(output, schema, groupBytes);
  }

  public void write(Record row) throws IOException {
    String next = row instanceof Request request ? request.run() : "";
    boolean sameRun = next.equals(run);
    if (open != null && (open.group.isFull() || (!sameRun && rowsOfRun >= ROWS_OF_A_RUN))) {
      endGroup();
    }
    int gaps =
        row instanceof Request request && request.chunkGapsUs() != null
            ? request.chunkGapsUs().length
            : 0;
    if (open == null) {
      RowGroupWriter.Group group = file.startGroup(/* expectsGaps= */ gaps > 0);
      open = new Open(group, new RecordShredder(row.getClass(), schema, group.values()));
      rowsOfRun = 0;
      rowGroups++;
    }
    open.shredder.write(row);
    open.group.count(gaps);
    rowsOfRun = sameRun ? rowsOfRun + 1 : 1;
    run = next;
  }

  @Override
  public void close() throws IOException {
    endGroup();
    file.close();
  }

  int rowGroups() {
    return rowGroups;
  }

  private void endGroup() throws IOException {
    if (open != null) {
      open.group.end();
      open = null;
    }
  }
}
