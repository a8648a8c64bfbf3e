package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;

/** Parquet's own protection against changed bytes, which DuckDB does not look at. */
public final class PageChecksums {
  private PageChecksums() {}

  /** False if the file's footer cannot be read, or a page fails its checksum. */
  public static boolean hold(Path file) {
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new ZstdCodecs())
            .usePageChecksumVerification(true)
            .build();
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file), options)) {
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
