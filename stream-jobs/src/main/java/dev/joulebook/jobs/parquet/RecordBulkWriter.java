package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.util.function.Function;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes one of a Flink sink's files, in the schema of its first record. */
final class RecordBulkWriter<T> implements BulkWriter<T> {
  private final FSDataOutputStream stream;
  private final Function<T, Record> toRecord;
  private @Nullable RecordFileWriter file;

  RecordBulkWriter(FSDataOutputStream stream, Function<T, Record> toRecord) {
    this.stream = stream;
    this.toRecord = toRecord;
  }

  @Override
  public void addElement(T element) throws IOException {
    Record record = toRecord.apply(element);
    if (file == null) {
      file =
          new RecordFileWriter(
              new StreamFile(stream), record.getClass(), RowGroupWriter.ROW_GROUP_BYTES);
    }
    file.write(record);
  }

  @Override
  public void flush() {}

  @Override
  public void finish() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  int rowGroups() {
    return file == null ? 0 : file.rowGroups();
  }
}
