package dev.joulebook.jobs;

import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.Times;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * At each checkpoint, stages a task's files and then their {@link ArchiveManifest}. It has no
 * state: the controller commits only the manifests that continue the catalog's offsets.
 *
 * @param start by partition, where the job begins to read
 */
record ManifestSink(StorageFolder staging, Map<Integer, Long> start, Archiver.Scope scope)
    implements Sink<KafkaMessage> {
  @Override
  public SinkWriter<KafkaMessage> createWriter(WriterInitContext task) {
    return new Writer(
        staging.storage(),
        staging.key(),
        start,
        task.getTaskInfo().getIndexOfThisSubtask(),
        new Archiver(scope, task.metricGroup()));
  }

  static final class Writer implements SinkWriter<KafkaMessage> {
    /** Between two checkpoints. */
    static final int ROWS_OF_A_TRICKLE = 10_000;

    private static final long DEMAND_EVERY_NANOS = 5 * Times.SECOND;

    private final Archiver archiver;
    private final Storage storage;
    private final String root;
    private final int task;
    private final Map<Integer, Long> positions;
    private final Map<Integer, ArchiveManifest.Range> ranges = new HashMap<>();
    private long batches;
    private long rows;
    private long nextDemand = System.nanoTime();
    private boolean demanded;
    private TableFiles files;

    Writer(Storage storage, String root, Map<Integer, Long> start, int task, Archiver archiver) {
      this.archiver = archiver;
      this.storage = storage;
      this.root = root;
      this.task = task;
      positions = new HashMap<>(start);
      files = new TableFiles(storage, batchFolder(root, task, 0));
    }

    @Override
    public void write(KafkaMessage message, Context context) throws IOException {
      Archiver.Written written = archiver.write(message, files);
      rows += written.rows();
      if (!demanded && (rows > ROWS_OF_A_TRICKLE || written.routine() < written.rows())) {
        demand();
      }
      long offset = message.offset();
      ranges.merge(
          message.partition(),
          new ArchiveManifest.Range(
              positions.getOrDefault(message.partition(), 0L), offset, offset + 1),
          (held, next) -> new ArchiveManifest.Range(held.from(), held.first(), next.to()));
    }

    private void demand() throws IOException {
      demanded = true;
      if (System.nanoTime() - nextDemand >= 0) {
        nextDemand = System.nanoTime() + DEMAND_EVERY_NANOS;
        storage.write(root + "/" + ArchiveManifest.DEMAND + task, "");
      }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      if (!ranges.isEmpty()) {
        ArchiveManifest manifest = new ArchiveManifest(files.store(), Map.copyOf(ranges));
        storage.write(
            batchFolder(root, task, batches) + "/" + ArchiveManifest.NAME, manifest.json());
        positions.putAll(manifest.ends());
        ranges.clear();
        rows = 0;
        demanded = false;
        files = new TableFiles(storage, batchFolder(root, task, ++batches));
      }
      if (task == 0) {
        storage.write(root + "/" + ArchiveManifest.HEARTBEAT, "");
      }
    }

    /** A task's batches sort in their order. */
    private static String batchFolder(String root, int task, long batch) {
      return String.format(Locale.ROOT, "%s/%d-%012d", root, task, batch);
    }

    @Override
    public void close() throws IOException {
      files.close();
    }
  }
}
