package dev.joulebook.jobs;

import dev.joulebook.jobs.parquet.FileMerger;
import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.model.table.RewriteOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Merges files, and writes files again without the rows that retention or a deletion takes. As in
 * {@link SettleJob}, its tasks can take turns in one slot, and whoever ordered it commits its
 * files.
 */
public final class CompactJob {
  private static final long SORT_BYTES = 48L << 20;

  private CompactJob() {}

  public static JobGraph of(List<RewriteOrder> orders, StorageFolder staging, int parallelism) {
    StreamExecutionEnvironment environment =
        Jobs.environment(Jobs.once(), Math.min(parallelism, orders.size()));
    environment
        .fromSequence(0, orders.size() - 1L)
        .name("orders")
        .uid("compact-orders")
        .map(new Rewriter(orders, staging))
        .name("compact")
        .uid("compact-files")
        .sinkTo(new DiscardingSink<>())
        .name("done")
        .uid("compact-done");
    return Jobs.graph(environment, "joulebook-compact");
  }

  /** Carries out the orders whose numbers it is given. */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  static final class Rewriter extends RichMapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private final List<RewriteOrder> orders;
    private final StorageFolder staging;
    private transient Storage storage;
    private transient Counter written;
    private transient Counter dropped;

    Rewriter(List<RewriteOrder> orders, StorageFolder staging) {
      this.orders = List.copyOf(orders);
      this.staging = staging;
    }

    @Override
    public void open(OpenContext context) {
      storage = staging.storage();
      written = JobMetric.ROWS_WRITTEN.in(getRuntimeContext().getMetricGroup());
      dropped = JobMetric.ROWS_DROPPED.in(getRuntimeContext().getMetricGroup());
    }

    @Override
    public Long map(Long number) throws IOException, InterruptedException {
      RewriteOrder order = orders.get(number.intValue());
      storage.fetch(order.inputs().stream().map(RewriteOrder.Input::file).toList());
      String key = staging.key() + "/" + Table.ROOT + "/" + order.newPath();
      Path draft = storage.draft(key);
      FileMerger.Rows rows;
      try (MemoryBudget.Lease unused = MemoryBudget.OF_HEAP.lease(SORT_BYTES)) {
        rows = FileMerger.merge(order, new OpenFiles(storage.readFolder(), 1), draft, SORT_BYTES);
      } catch (IOException | RuntimeException failure) {
        Files.deleteIfExists(draft);
        throw failure;
      }
      storage.put(Map.of(key, draft));
      written.inc(rows.written());
      dropped.inc(rows.read() - rows.written());
      return number;
    }
  }
}
