package dev.joulebook.jobs;

import static java.util.Objects.requireNonNull;

import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.Times;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.result.RequestShare;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.SettleOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Turns orders into results, and ends. It keeps no state and reads neither the clock nor Kafka, so
 * running it again, or with another parallelism, gives the same rows.
 *
 * <p>No records pass between its tasks, so they can take turns in one slot. Tasks that must all run
 * at once would hold some slots and wait for others that a long-running job has taken meanwhile.
 */
public final class SettleJob {
  /** One of the two, in a form that Flink serializes without Kryo. */
  public record Row(@Nullable RunResult result, @Nullable RequestShare share) {}

  /** Likewise. */
  public record HourRow(@Nullable HostHour result, @Nullable HourFailure failure) {}

  private SettleJob() {}

  public static JobGraph of(List<RunOrder> orders, StorageFolder staging, int parallelism) {
    return graph(
        "joulebook-settle",
        Row.class,
        new Runs(orders, staging),
        new ParquetSink<>(staging, new RunRows()),
        parallelism);
  }

  public static JobGraph ofHours(List<HoursOrder> orders, StorageFolder staging, int parallelism) {
    return graph(
        "joulebook-settle-hours",
        HourRow.class,
        new Hours(orders, staging),
        new ParquetSink<>(staging, new HourRows()),
        parallelism);
  }

  static <R> JobGraph graph(
      String name,
      Class<R> row,
      OrderFunction<?, R> settle,
      ParquetSink<R> files,
      int parallelism) {
    int orders = settle.orders.size();
    StreamExecutionEnvironment environment =
        Jobs.environment(Jobs.once(), Math.min(parallelism, orders));
    environment
        .fromSequence(0, orders - 1L)
        .name("orders")
        .uid("settle-orders")
        .flatMap(settle, TypeInformation.of(row))
        .name("settle")
        .uid("settle-runs")
        .sinkTo(files)
        .name("results")
        .uid("settle-files");
    return Jobs.graph(environment, name);
  }

  /** Carries out the orders whose numbers it is given. */
  abstract static class OrderFunction<O extends Serializable, R>
      extends RichFlatMapFunction<Long, R> {
    private static final long serialVersionUID = 1L;
    private final List<O> orders;
    private final StorageFolder staging;
    private transient @Nullable Storage storage;
    private transient @Nullable OrderExecutor executor;

    OrderFunction(List<O> orders, StorageFolder staging) {
      this.orders = List.copyOf(orders);
      this.staging = staging;
    }

    /** The keys of the files that an order reads. */
    abstract List<String> files(O order);

    abstract void settle(O order, OrderExecutor executor, Collector<R> rows)
        throws InterruptedException;

    @Override
    public void flatMap(Long number, Collector<R> rows) throws IOException, InterruptedException {
      if (storage == null || executor == null) {
        storage = staging.storage();
        executor =
            new OrderExecutor(
                new OpenFiles(storage.readFolder(), orders.size()), MemoryBudget.OF_HEAP);
      }
      O order = orders.get(number.intValue());
      // Before settling, so that a store that is away fails the job and sets nothing aside.
      storage.fetch(files(order));
      settle(order, executor, rows);
    }
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  static final class Runs extends OrderFunction<RunOrder, Row> {
    private static final long serialVersionUID = 1L;

    private transient Counter settled;
    private transient Counter unchanged;
    private transient Counter setAside;

    Runs(List<RunOrder> orders, StorageFolder staging) {
      super(orders, staging);
    }

    @Override
    public void open(OpenContext context) {
      MetricGroup metrics = getRuntimeContext().getMetricGroup();
      settled = JobMetric.RUNS_SETTLED.in(metrics);
      unchanged = JobMetric.RUNS_UNCHANGED.in(metrics);
      setAside = JobMetric.RUNS_SET_ASIDE.in(metrics);
    }

    @Override
    List<String> files(RunOrder order) {
      SettleOrder files = order.order();
      return Stream.of(
              files.runEventFiles(), files.requestFiles(), files.powerFiles(), files.gaugeFiles())
          .flatMap(List::stream)
          .toList();
    }

    @Override
    void settle(RunOrder order, OrderExecutor executor, Collector<Row> rows)
        throws InterruptedException {
      executor
          .settle(order, share -> rows.collect(new Row(null, share)))
          .ifPresentOrElse(
              result -> {
                (isSetAside(result) ? setAside : settled).inc();
                rows.collect(new Row(result, null));
              },
              unchanged::inc);
    }

    private static boolean isSetAside(RunResult result) {
      return result.flags().stream()
          .anyMatch(flag -> flag.code().equals(FlagCode.SET_ASIDE.name()));
    }
  }

  private static final class RunRows implements TableFiles.Router<Row> {
    private static final long serialVersionUID = 1L;

    @Override
    public String folder(Row row) {
      return (row.result == null ? Table.REQUEST_SHARES : Table.RESULTS).folder();
    }

    @Override
    public Record record(Row row) {
      return row.result == null ? requireNonNull(row.share) : row.result;
    }
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  static final class Hours extends OrderFunction<HoursOrder, HourRow> {
    private static final long serialVersionUID = 1L;

    private transient Counter results;
    private transient Counter setAside;

    Hours(List<HoursOrder> orders, StorageFolder staging) {
      super(orders, staging);
    }

    @Override
    public void open(OpenContext context) {
      results = JobMetric.HOUR_RESULTS.in(getRuntimeContext().getMetricGroup());
      setAside = JobMetric.HOURS_SET_ASIDE.in(getRuntimeContext().getMetricGroup());
    }

    @Override
    List<String> files(HoursOrder order) {
      return order.powerFiles();
    }

    @Override
    void settle(HoursOrder order, OrderExecutor executor, Collector<HourRow> rows)
        throws InterruptedException {
      executor.settle(
          order,
          result -> {
            results.inc();
            rows.collect(new HourRow(result, null));
          },
          failure -> {
            setAside.inc();
            rows.collect(new HourRow(null, failure));
          });
    }
  }

  private static final class HourRows implements TableFiles.Router<HourRow> {
    private static final long serialVersionUID = 1L;

    /** A folder a month: a statement then opens few files, and each file has a writer's memory. */
    @Override
    public String folder(HourRow row) {
      return row.result == null
          ? Table.FAILURES
          : Table.HOST_HOURS.folder(Times.utcDay(row.result.hour()).withDayOfMonth(1));
    }

    @Override
    public Record record(HourRow row) {
      return row.result == null ? requireNonNull(row.failure) : row.result;
    }
  }
}
