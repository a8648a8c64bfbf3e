package dev.joulebook.jobs.parquet;

import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.core.fs.local.LocalDataOutputStream;

/** Writes records of several tables as new Parquet files below one folder of a storage. */
public final class TableFiles implements Closeable {
  /** Well below the 5 GB that S3 can move at once. */
  private static final long MOST_BYTES = 1L << 30;

  /**
   * A reader holds a file's whole footer, and {@link OpenFiles} keeps those of only so many groups.
   */
  private static final int MOST_ROW_GROUPS = 1000;

  private static final int ROWS_BETWEEN_CHECKS = 4096;

  /** Of rows that wait for their group's end, as calls of many days do. */
  private static final long MOST_BYTES_HELD = 32L << 20;

  /** Says what to write for an element, and into which folder of the tables. */
  public interface Router<T> extends Serializable {
    String folder(T element);

    Record record(T element);
  }

  private record Part(LocalDataOutputStream stream, RecordFileWriter writer) {
    void finish() throws IOException {
      try (stream) {
        writer.close();
      }
    }
  }

  private final Storage storage;
  private final String root;
  private final Map<String, Part> open = new HashMap<>();
  private final Map<String, Path> drafts = new HashMap<>();
  private int unchecked;

  public TableFiles(Storage storage, String folder) {
    this.storage = storage;
    root = folder + "/" + Table.ROOT + "/";
  }

  /** Each folder takes records of one class. */
  public void write(String folder, Record record) throws IOException {
    Part part = part(folder, record.getClass());
    part.writer.write(record);
    count(1, folder, part);
  }

  public void write(String folder, EventColumns.Slice slice) throws IOException {
    Part part = part(folder, slice.columns().type());
    part.writer.write(slice);
    count(slice.size(), folder, part);
  }

  private Part part(String folder, Class<?> row) throws IOException {
    Part part = open.get(folder);
    if (part == null) {
      String key = root + folder + "/part-" + UUID.randomUUID() + ".parquet";
      Path draft = storage.draft(key);
      drafts.put(key, draft);
      LocalDataOutputStream stream = new LocalDataOutputStream(draft.toFile());
      part =
          new Part(
              stream,
              new RecordFileWriter(new StreamFile(stream), row, RowGroupWriter.ROW_GROUP_BYTES));
      open.put(folder, part);
    }
    return part;
  }

  private void count(int written, String folder, Part part) throws IOException {
    unchecked += written;
    if (unchecked < ROWS_BETWEEN_CHECKS) {
      return;
    }
    unchecked = 0;
    if (part.stream.getPos() >= MOST_BYTES || part.writer.rowGroups() >= MOST_ROW_GROUPS) {
      open.remove(folder);
      part.finish();
    }
    if (open.values().stream().mapToLong(each -> each.writer.heldBytes()).sum() > MOST_BYTES_HELD) {
      for (Part each : open.values()) {
        each.writer.endGroup();
      }
    }
  }

  /** Ends the files and stores them, and returns their keys. */
  public List<String> store() throws IOException {
    for (Part part : open.values()) {
      part.finish();
    }
    open.clear();
    storage.put(drafts);
    List<String> keys = List.copyOf(drafts.keySet());
    drafts.clear();
    return keys;
  }

  /** Drops what was not stored. */
  @Override
  public void close() throws IOException {
    for (Part part : open.values()) {
      part.stream.close();
    }
    for (Path draft : drafts.values()) {
      Files.deleteIfExists(draft);
    }
  }
}
