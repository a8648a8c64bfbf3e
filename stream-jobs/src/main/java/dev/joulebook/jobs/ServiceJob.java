package dev.joulebook.jobs;

import dev.joulebook.energy.service.ServiceArchive;
import dev.joulebook.energy.service.ServiceArchive.CohortRevision;
import dev.joulebook.energy.service.ServiceSettlement;
import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.jobs.parquet.RecordFileReader;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.Times;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.table.ServiceOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.StorageFolder;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.Collector;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.Operators;

/** The part of the {@link SettleJob} that makes service-hours, and shares them among tenants. */
public final class ServiceJob {
  private ServiceJob() {}

  public static JobGraph of(List<ServiceOrder> orders, StorageFolder staging, int parallelism) {
    return SettleJob.graph(
        "joulebook-settle-services",
        ServiceHour.class,
        new Hours(orders, staging),
        new ParquetSink<>(staging, new Rows()),
        parallelism);
  }

  private static final class Hours extends SettleJob.OrderFunction<ServiceOrder, ServiceHour> {
    private static final long serialVersionUID = 1L;
    private static final long BYTES_A_ROW = 400;

    Hours(List<ServiceOrder> orders, StorageFolder staging) {
      super(orders, staging);
    }

    @Override
    List<String> files(ServiceOrder order) {
      return Stream.concat(order.sumFiles().stream(), order.ledgerFiles().stream()).toList();
    }

    @Override
    void settle(ServiceOrder order, OrderExecutor executor, Collector<ServiceHour> rows)
        throws InterruptedException {
      try (MemoryBudget.Lease unused = executor.memory().lease(order.rows() * BYTES_A_ROW)) {
        ServiceSettlement.settle(
            order, new Inputs(order, executor.opened().withoutGroups()), rows::collect);
      }
    }
  }

  private record Inputs(ServiceOrder order, OpenFiles opened) implements ServiceArchive {
    @Override
    public void revisions(long since, long until, Consumer<CohortRevision> visitor) {
      RecordFileReader<CohortRevision> reader =
          new RecordFileReader<>(CohortRevision.class, Set.of(), opened);
      long last =
          reader.upperBound("cohort", order.sumFiles(), LedgerFiles.within("minute", since, until));
      Operators.LongColumn cohort = FilterApi.longColumn("cohort");
      reader.read(
          order.sumFiles(),
          order.hours().keySet(),
          FilterApi.and(FilterApi.gtEq(cohort, since), FilterApi.ltEq(cohort, last)),
          visitor);
    }

    @Override
    public void sums(long since, long until, Consumer<CallSums> visitor) {
      new RecordFileReader<>(CallSums.class, Set.of(), opened)
          .read(
              order.sumFiles(),
              order.hours().keySet(),
              LedgerFiles.within("minute", since, until),
              visitor);
    }

    @Override
    public void lines(long since, long until, Consumer<LedgerLine> visitor) {
      new RecordFileReader<>(LedgerLine.class, Set.of(), opened)
          .read(
              order.ledgerFiles(),
              order.hosts(),
              FilterApi.or(
                  LedgerFiles.within("hour", since, until),
                  FilterApi.eq(FilterApi.longColumn("hour"), LedgerLine.STANDING)),
              visitor);
    }
  }

  private static final class Rows implements TableFiles.Router<ServiceHour> {
    private static final long serialVersionUID = 1L;

    @Override
    public String folder(ServiceHour row) {
      return Table.SERVICE_HOURS.folder(Times.utcDay(row.hour()).withDayOfMonth(1));
    }

    @Override
    public Record record(ServiceHour row) {
      return row;
    }
  }
}
