package dev.joulebook.jobs.parquet;

import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Stages the files of a job that ends. Whoever ordered the job commits them if it succeeds. */
public record ParquetSink<T>(StorageFolder staging, TableFiles.Router<T> router)
    implements Sink<T> {
  /** Writes what an element stands for. */
  @FunctionalInterface
  public interface Writing<T> {
    void write(T element, TableFiles files) throws IOException;
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext task) {
    return writer(
        staging, (element, files) -> files.write(router.folder(element), router.record(element)));
  }

  public static <T> SinkWriter<T> writer(StorageFolder staging, Writing<T> writing) {
    TableFiles files = new TableFiles(staging.storage(), staging.key());
    return new SinkWriter<>() {
      @Override
      public void write(T element, Context context) throws IOException {
        writing.write(element, files);
      }

      @Override
      public void flush(boolean endOfInput) throws IOException {
        List<String> unused = files.store();
      }

      @Override
      public void close() throws IOException {
        files.close();
      }
    };
  }
}
