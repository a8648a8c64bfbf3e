package dev.joulebook.jobs;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.HourSettlement;
import dev.joulebook.energy.Settlement;
import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.model.Times;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.RequestShare;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.SettleOrder;
import dev.joulebook.model.table.Table;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.file.sink.FileSink;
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

  private SettleJob() {}

  public static JobGraph of(List<SettleOrder> orders, Path tables, int parallelism) {
    return graph(
        "joulebook-settle",
        Row.class,
        new Runs(orders),
        ParquetSink.into(tables, new RunRows()),
        parallelism);
  }

  public static JobGraph ofHours(List<HoursOrder> orders, Path tables, int parallelism) {
    return graph(
        "joulebook-settle-hours",
        HostHour.class,
        new Hours(orders),
        ParquetSink.into(tables, new HourRows()),
        parallelism);
  }

  private static <R> JobGraph graph(
      String name, Class<R> row, Settling<?, R> settle, FileSink<R> files, int parallelism) {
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
  private abstract static class Settling<O extends Serializable, R>
      implements FlatMapFunction<Long, R> {
    private static final long serialVersionUID = 1L;
    private final List<O> orders;
    private transient @Nullable OpenFiles opened;

    Settling(List<O> orders) {
      this.orders = List.copyOf(orders);
    }

    abstract void settle(O order, OpenFiles opened, Collector<R> rows);

    @Override
    public void flatMap(Long number, Collector<R> rows) {
      if (opened == null) {
        opened = new OpenFiles(orders.size());
      }
      settle(orders.get(number.intValue()), opened, rows);
    }
  }

  private static final class Runs extends Settling<SettleOrder, Row> {
    private static final long serialVersionUID = 1L;

    Runs(List<SettleOrder> orders) {
      super(orders);
    }

    @Override
    void settle(SettleOrder order, OpenFiles opened, Collector<Row> rows) {
      Settlement.settle(
              order, new OrderedFiles(order, opened), share -> rows.collect(new Row(null, share)))
          .ifPresent(result -> rows.collect(new Row(result, null)));
    }
  }

  private static final class RunRows implements ParquetSink.Router<Row> {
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

  private static final class Hours extends Settling<HoursOrder, HostHour> {
    private static final long serialVersionUID = 1L;

    Hours(List<HoursOrder> orders) {
      super(orders);
    }

    @Override
    void settle(HoursOrder order, OpenFiles opened, Collector<HostHour> rows) {
      HourSettlement.settle(order, new PowerFiles(order.powerFiles(), opened), rows::collect);
    }
  }

  private static final class HourRows implements ParquetSink.Router<HostHour> {
    private static final long serialVersionUID = 1L;

    /** A folder a month: a statement then opens few files, and each file has a writer's memory. */
    @Override
    public String folder(HostHour row) {
      return Table.HOST_HOURS.folder(Times.utcDay(row.hour()).withDayOfMonth(1));
    }

    @Override
    public Record record(HostHour row) {
      return row;
    }
  }
}
