package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.io.LocalOutputFile;

/** Lets other packages' tests write a table's file. */
public final class ParquetFiles {
  private ParquetFiles() {}

  public static void write(Path file, List<? extends Record> rows) throws IOException {
    try (RecordFileWriter writer =
        new RecordFileWriter(
            new LocalOutputFile(file), rows.get(0).getClass(), RowGroupWriter.ROW_GROUP_BYTES)) {
      for (Record row : rows) {
        writer.write(row);
      }
    }
  }
}
