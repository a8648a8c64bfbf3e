package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * Opens Parquet files, and remembers what the next order is likely to want: footers, which take
 * longer to read than one run of a large import does, and row groups that hold many runs or hosts.
 * Files never change. One thread uses it.
 */
public final class OpenFiles {
  private static final int FEW_ORDERS = 2;

  /** In row groups, at some 20 kB each for a request file. */
  private final LruCache<String, ParquetMetadata> footers = new LruCache<>(10_000);

  /** By file, place and class, then by key. The weight is in values, at some 12 bytes each. */
  private final LruCache<List<Object>, Map<String, List<Record>>> groups =
      new LruCache<>(6_000_000);

  /** Likewise, those in which a read by position ended. The next is likely to begin there. */
  private final LruCache<List<Object>, RowCursor> lastGroups = new LruCache<>(2);

  private final boolean keepsGroups;

  private final Path root;

  /** Row groups are worth keeping only where several orders are to come. */
  public OpenFiles(int orders) {
    this(Path.of(""), orders);
  }

  /** For files that are named by their path inside a folder. */
  public OpenFiles(Path root, int orders) {
    this.root = root;
    keepsGroups = orders > FEW_ORDERS;
  }

  /** For rows that are too wide to keep. */
  public OpenFiles withoutGroups() {
    return new OpenFiles(root, 1);
  }

  LruCache<List<Object>, RowCursor> lastGroups() {
    return lastGroups;
  }

  boolean keepsGroups() {
    return keepsGroups;
  }

  LruCache<List<Object>, Map<String, List<Record>>> groups() {
    return groups;
  }

  /**
   * Of the row groups that pass {@code likely}, a quick first test, the reader has those that the
   * filter keeps.
   */
  ParquetFileReader open(String path, Predicate<BlockMetaData> likely, FilterCompat.Filter filter)
      throws IOException {
    // Closing a reader releases its options' codecs, so each file gets its own.
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new ZstdCodecs())
            .withRecordFilter(filter)
            .useBloomFilter(false)
            // It decodes a dictionary for every order, which costs more than the row groups that it
            // rules out.
            .useDictionaryFilter(false)
            .useColumnIndexFilter(false)
            .usePageChecksumVerification(true)
            .build();
    LocalInputFile file = new LocalInputFile(root.resolve(path));
    SeekableInputStream stream = file.newStream();
    try {
      ParquetMetadata footer = footers.get(path);
      if (footer == null) {
        footer = Footers.read(root.resolve(path), options, stream);
        footers.put(path, footer, footer.getBlocks().size());
      }
      return new ParquetFileReader(
          file,
          new ParquetMetadata(
              footer.getFileMetaData(), footer.getBlocks().stream().filter(likely).toList()),
          options,
          stream);
    } catch (IOException | RuntimeException failure) {
      stream.close();
      throw failure;
    }
  }
}
