package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * Opens Parquet files, remembering their footers. A large import's footer takes longer to read than
 * one of its runs does. Files never change. One thread uses it.
 */
public final class Footers {
  /** At some 20 kB each, for a request file. */
  private static final int MOST_ROW_GROUPS = 10_000;

  private final Map<String, ParquetMetadata> known = new LinkedHashMap<>(16, 0.75f, true);
  private int rowGroups;

  ParquetFileReader open(String path, FilterCompat.Filter filter) throws IOException {
    // Closing a reader releases its options' codecs, so each file gets its own.
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new ZstdCodecs())
            .withRecordFilter(filter)
            .useBloomFilter(false)
            .usePageChecksumVerification(true)
            .build();
    LocalInputFile file = new LocalInputFile(Path.of(path));
    SeekableInputStream stream = file.newStream();
    try {
      ParquetMetadata footer = known.get(path);
      if (footer == null) {
        footer = ParquetFileReader.readFooter(file, options, stream);
        remember(path, footer);
      }
      return new ParquetFileReader(file, footer, options, stream);
    } catch (IOException | RuntimeException failure) {
      stream.close();
      throw failure;
    }
  }

  private void remember(String path, ParquetMetadata footer) {
    rowGroups += footer.getBlocks().size();
    for (Iterator<ParquetMetadata> oldest = known.values().iterator();
        rowGroups > MOST_ROW_GROUPS && oldest.hasNext();
        oldest.remove()) {
      rowGroups -= oldest.next().getBlocks().size();
    }
    known.put(path, footer);
  }
}
