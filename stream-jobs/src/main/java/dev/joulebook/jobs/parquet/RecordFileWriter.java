package dev.joulebook.jobs.parquet;

import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.table.Column;
import java.io.Closeable;
import java.io.IOException;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes records of one class as a Parquet file: requests and calls by column, others by row. */
public final class RecordFileWriter implements Closeable {
  /**
   * A run of this many rows gets its row groups to itself, so that settling it reads nothing else.
   */
  private static final int ROWS_OF_A_RUN = 1024;

  private record Open(RowGroupWriter.Group group, RecordShredder shredder) {}

  private final MessageType schema;
  private final RowGroupWriter file;
  private final long groupBytes;
  private @Nullable Open open;
  private @Nullable EventColumns held;
  private String run = "";
  private long rowsOfRun;
  private int rowGroups;

  public RecordFileWriter(OutputFile output, Class<?> row, long groupBytes) throws IOException {
    this.groupBytes = groupBytes;
    schema = ParquetSchema.of(Column.of(row));
    file = new RowGroupWriter(output, schema, groupBytes);
  }

  public void write(Record row) throws IOException {
    if (row instanceof Event event && EventColumns.holds(row.getClass())) {
      roomFor(event.getClass(), row instanceof Request request ? request.run() : "", 1).add(event);
      return;
    }
    if (open != null && open.group.isFull()) {
      endGroup();
    }
    if (open == null) {
      RowGroupWriter.Group group = file.startGroup();
      open = new Open(group, new RecordShredder(row.getClass(), schema, group.values()));
      rowGroups++;
    }
    open.shredder.write(row);
    open.group.count(0);
  }

  public void write(EventColumns.Slice rows) throws IOException {
    Class<? extends Event> type = rows.columns().type();
    if (type == Request.class) {
      for (EventColumns.Slice own : rows.cutAtChangesOf("run")) {
        roomFor(type, own.first("run"), own.size()).addAll(own);
      }
    } else {
      roomFor(type, "", rows.size()).addAll(rows);
    }
  }

  /** Of the rows that it holds by column. */
  long heldBytes() {
    return held == null ? 0 : held.bytes();
  }

  /** Writes what it holds, and gives up the memory. */
  void endGroup() throws IOException {
    if (open != null) {
      open.group.end();
      open = null;
    }
    writeHeld();
    held = null;
  }

  @Override
  public void close() throws IOException {
    endGroup();
    file.close();
  }

  int rowGroups() {
    return rowGroups;
  }

  private EventColumns roomFor(Class<? extends Event> type, String next, int rows)
      throws IOException {
    if (held == null) {
      held = new EventColumns(type);
    }
    boolean sameRun = next.equals(run);
    if (held.size() + rows > RowGroupWriter.MOST_ROWS
        || held.bytes() >= groupBytes
        || (!sameRun && rowsOfRun >= ROWS_OF_A_RUN)) {
      writeHeld();
    }
    rowsOfRun = sameRun ? rowsOfRun + rows : rows;
    run = next;
    return held;
  }

  private void writeHeld() throws IOException {
    if (held != null && held.size() > 0) {
      file.write(held);
      held.clear();
      rowsOfRun = 0;
      rowGroups++;
    }
  }
}
