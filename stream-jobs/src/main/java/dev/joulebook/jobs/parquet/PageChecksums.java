package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;

/** Parquet's own protection against changed bytes, which DuckDB does not look at. */
public final class PageChecksums {
  private PageChecksums() {}

  /** False if the file's footer cannot be read, or a page fails its checksum. */
  public static boolean hold(Path file) {
    try (ParquetFileReader reader =
        new OpenFiles(1).open(file.toString(), group -> true, FilterCompat.NOOP)) {
      for (PageReadStore group = reader.readNextRowGroup();
          group != null;
          group = reader.readNextRowGroup()) {
        group.close();
      }
      return true;
    } catch (IOException | RuntimeException damaged) {
      return false;
    }
  }
}
