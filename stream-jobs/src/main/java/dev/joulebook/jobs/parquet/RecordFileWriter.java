package dev.joulebook.jobs.parquet;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file, in the schema of its first record. */
final class RecordFileWriter<T> implements BulkWriter<T> {
  // Small enough that settling one run of a large import skips most of the file.
  private static final long ROW_GROUP_BYTES = 4L << 20;

  /** Buffers are sized from it, and are cleared for every page. */
  private static final int PAGE_BYTES = 128 << 10;

  /** Columns whose values rarely repeat; deltas store them in less time and space. */
  private static final List<String> WITHOUT_DICTIONARY =
      List.of(
          "id",
          "scheduled_at",
          "sent_at",
          "first_token_at",
          "ended_at",
          "sampled_at",
          "fingerprint",
          "joules_total",
          "minute_wh.list.element",
          "gpu_minute_wh.list.element",
          "energy_wh.list.element");

  private final FSDataOutputStream stream;
  private final Function<T, Record> toRecord;
  private @Nullable ParquetWriter<Record> writer;
  private @Nullable FlatFileWriter flat;

  RecordFileWriter(FSDataOutputStream stream, Function<T, Record> toRecord) {
    this.stream = stream;
    this.toRecord = toRecord;
  }

  @Override
  public void addElement(T element) throws IOException {
    Record record = toRecord.apply(element);
    if (FlatFileWriter.takes(record)) {
      if (flat == null) {
        ParquetProperties.Builder properties =
            ParquetProperties.builder()
                .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
                .withSizeStatisticsEnabled(false)
                .withPageSize(PAGE_BYTES);
        WITHOUT_DICTIONARY.forEach(column -> properties.withDictionaryEncoding(column, false));
        flat =
            new FlatFileWriter(
                new StreamFile(stream), record.getClass(), properties.build(), ROW_GROUP_BYTES);
      }
      flat.write(record);
      return;
    }
    if (writer == null) {
      Builder builder = new Builder(new StreamFile(stream), record.getClass());
      WITHOUT_DICTIONARY.forEach(column -> builder.withDictionaryEncoding(column, false));
      writer =
          builder
              .withConf(new PlainParquetConfiguration())
              .withCodecFactory(new ZstdCodecs())
              .withCompressionCodec(CompressionCodecName.ZSTD)
              .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
              .withRowGroupSize(ROW_GROUP_BYTES)
              .build();
    }
    writer.write(record);
  }

  @Override
  public void flush() {}

  @Override
  public void finish() throws IOException {
    if (writer != null) {
      writer.close();
    }
    if (flat != null) {
      flat.close();
    }
  }

  private static final class Builder extends ParquetWriter.Builder<Record, Builder> {
    private final Class<?> row;

    Builder(OutputFile file, Class<?> row) {
      super(file);
      this.row = row;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    protected WriteSupport<Record> getWriteSupport(ParquetConfiguration unused) {
      return new RecordWriteSupport(row);
    }

    @Override
    @SuppressWarnings("deprecation") // Abstract, so it must be there.
    protected WriteSupport<Record> getWriteSupport(Configuration unused) {
      return new RecordWriteSupport(row);
    }
  }
}
