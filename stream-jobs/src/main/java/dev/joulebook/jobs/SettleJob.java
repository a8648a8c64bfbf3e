package dev.joulebook.jobs;

import dev.joulebook.energy.Settlement;
import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.SettleOrder;
import dev.joulebook.model.table.Table;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * Turns orders into results, and ends. It keeps no state and reads neither the clock nor Kafka, so
 * running it again, or with another parallelism, gives the same rows.
 */
public final class SettleJob {
  private SettleJob() {}

  public static JobGraph of(List<SettleOrder> orders, Path tables, int parallelism) {
    StreamExecutionEnvironment environment =
        Jobs.environment(Jobs.once(), Math.min(parallelism, orders.size()));
    environment
        .fromData(orders, TypeInformation.of(SettleOrder.class))
        .setParallelism(1)
        .name("orders")
        .uid("settle-orders")
        .flatMap(new Settle())
        .name("settle")
        .uid("settle-runs")
        .sinkTo(ParquetSink.into(tables, new Results()))
        .name("results")
        .uid("settle-files");
    return Jobs.graph(environment, "joulebook-settle");
  }

  private static final class Settle implements FlatMapFunction<SettleOrder, RunResult> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(SettleOrder order, Collector<RunResult> results) {
      Settlement.settle(order, new OrderedFiles(order)).ifPresent(results::collect);
    }
  }

  private static final class Results implements ParquetSink.Router<RunResult> {
    private static final long serialVersionUID = 1L;

    @Override
    public String folder(RunResult result) {
      return Table.RESULTS.folder();
    }

    @Override
    public Record record(RunResult result) {
      return result;
    }
  }
}
