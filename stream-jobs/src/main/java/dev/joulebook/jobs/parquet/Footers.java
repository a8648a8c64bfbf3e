package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * Shares footers among the tasks and jobs of a process. It keeps none alive, so it costs no memory,
 * and finds one only until the collector takes it.
 */
final class Footers {
  private static final LruCache<List<Object>, WeakReference<ParquetMetadata>> LAST =
      new LruCache<>(256);

  private Footers() {}

  static ParquetMetadata read(Path file, ParquetReadOptions options, SeekableInputStream stream)
      throws IOException {
    // A file that was damaged or mended since is another one.
    BasicFileAttributes state = Files.readAttributes(file, BasicFileAttributes.class);
    List<Object> key = List.of(file, state.size(), state.lastModifiedTime());
    ParquetMetadata footer;
    synchronized (LAST) {
      WeakReference<ParquetMetadata> known = LAST.get(key);
      footer = known == null ? null : known.get();
    }
    if (footer == null) {
      footer = ParquetFileReader.readFooter(new LocalInputFile(file), options, stream);
      synchronized (LAST) {
        LAST.put(key, new WeakReference<>(footer), 1);
      }
    }
    return footer;
  }
}
