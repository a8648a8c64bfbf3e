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
 */
public final class SettleJob {
  /** One of the two, in a form that Flink serializes without Kryo. */
  public record Row(@Nullable RunResult result, @Nullable RequestShare share) {}

  private SettleJob() {}

  public static JobGraph of(List<SettleOrder> orders, Path tables, int parallelism) {
    return graph(
        "joulebook-settle",
        orders,
        SettleOrder.class,
        new Runs(),
        ParquetSink.into(tables, new RunRows()),
        parallelism);
  }

  public static JobGraph ofHours(List<HoursOrder> orders, Path tables, int parallelism) {
    return graph(
        "joulebook-settle-hours",
        orders,
        HoursOrder.class,
        new Hours(),
        ParquetSink.into(tables, new HourRows()),
        parallelism);
  }

  private static <O, R> JobGraph graph(
      String name,
      List<O> orders,
      Class<O> type,
      FlatMapFunction<O, R> settle,
      FileSink<R> files,
      int parallelism) {
    StreamExecutionEnvironment environment =
        Jobs.environment(Jobs.once(), Math.min(parallelism, orders.size()));
    environment
        .fromData(orders, TypeInformation.of(type))
        .setParallelism(1)
        .name("orders")
        .uid("settle-orders")
        .flatMap(settle)
        .name("settle")
        .uid("settle-runs")
        .sinkTo(files)
        .name("results")
        .uid("settle-files");
    return Jobs.graph(environment, name);
  }

  private abstract static class Reading<O, R> implements FlatMapFunction<O, R> {
    private static final long serialVersionUID = 1L;
    private transient @Nullable OpenFiles opened;

    OpenFiles opened() {
      if (opened == null) {
        opened = new OpenFiles();
      }
      return opened;
    }
  }

  private static final class Runs extends Reading<SettleOrder, Row> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(SettleOrder order, Collector<Row> rows) {
      Settlement.settle(
              order, new OrderedFiles(order, opened()), share -> rows.collect(new Row(null, share)))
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

  private static final class Hours extends Reading<HoursOrder, HostHour> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(HoursOrder order, Collector<HostHour> rows) {
      HourSettlement.settle(order, new PowerFiles(order.powerFiles(), opened()), rows::collect);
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
