package dev.joulebook.jobs;

import static java.util.Objects.requireNonNull;

import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.Times;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.LedgerOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.StorageFolder;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** The part of the {@link SettleJob} that divides settled host-hours among their holders. */
public final class LedgerJob {
  /** One of the three, in a form that Flink serializes without Kryo. */
  public record Row(
      @Nullable LedgerLine line, @Nullable LedgerLine holderLine, @Nullable HourFailure failure) {}

  private LedgerJob() {}

  public static JobGraph of(List<LedgerOrder> orders, StorageFolder staging, int parallelism) {
    return SettleJob.graph(
        "joulebook-settle-ledger",
        Row.class,
        new Lines(orders, staging),
        new ParquetSink<>(staging, new Rows()),
        parallelism);
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  static final class Lines extends SettleJob.OrderFunction<LedgerOrder, Row> {
    private static final long serialVersionUID = 1L;

    private transient Counter revised;
    private transient Counter setAside;

    Lines(List<LedgerOrder> orders, StorageFolder staging) {
      super(orders, staging);
    }

    @Override
    public void open(OpenContext context) {
      revised = JobMetric.HOUR_RESULTS.in(getRuntimeContext().getMetricGroup());
      setAside = JobMetric.HOURS_SET_ASIDE.in(getRuntimeContext().getMetricGroup());
    }

    @Override
    List<String> files(LedgerOrder order) {
      return order.files();
    }

    @Override
    void settle(LedgerOrder order, OrderExecutor executor, Collector<Row> rows)
        throws InterruptedException {
      executor.settle(
          order,
          revision -> {
            revised.inc();
            revision.lines().forEach(line -> rows.collect(new Row(line, null, null)));
            revision.holderLines().forEach(line -> rows.collect(new Row(null, line, null)));
          },
          failure -> {
            setAside.inc();
            rows.collect(new Row(null, null, failure));
          });
    }
  }

  /** A folder a month, as for host-hours. */
  private static final class Rows implements TableFiles.Router<Row> {
    private static final long serialVersionUID = 1L;

    @Override
    public String folder(Row row) {
      return record(row) instanceof LedgerLine line
          ? (row.line != null ? Table.LEDGER_LINES : Table.HOLDER_LINES)
              .folder(Times.utcDay(line.hour()).withDayOfMonth(1))
          : Table.FAILURES;
    }

    @Override
    public Record record(Row row) {
      return row.line != null
          ? row.line
          : row.holderLine != null ? row.holderLine : requireNonNull(row.failure);
    }
  }
}
