package dev.joulebook.jobs;

import dev.joulebook.energy.RunArchive;
import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.RecordFileReader;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestGaps;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.model.table.SettleOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.Operators;

/** A run's events, read from the Parquet files that its order names. */
record OrderedFiles(SettleOrder order, OpenFiles opened, MemoryBudget.Lease memory)
    implements RunArchive {
  @Override
  public List<RunFact> facts() {
    List<RunFact> facts = new ArrayList<>();
    new RecordFileReader<>(RunEventRow.class, Set.of(), opened)
        .read(
            order.runEventFiles(),
            Set.of(order.run()),
            null,
            row -> {
              memory.addFact(row.event().length());
              facts.add(row.fact());
            });
    return facts;
  }

  @Override
  public void gaps(Consumer<RequestGaps> visitor) {
    new RecordFileReader<>(RequestGaps.class, Set.of(), opened)
        .readWith("chunk_gaps_us", order.requestFiles(), Set.of(order.run()), visitor);
  }

  @Override
  public void requests(Consumer<Request> visitor) {
    new RecordFileReader<>(Request.class, Set.of("chunk_gaps_us"), opened)
        .read(order.requestFiles(), Set.of(order.run()), null, visitor);
  }

  @Override
  public void power(Set<String> hosts, long since, long until, Consumer<PowerSample> visitor) {
    new PowerFiles(order.powerFiles(), opened, memory).power(hosts, since, until, visitor);
  }

  @Override
  public void gauges(Set<String> hosts, long since, long until, Consumer<Gauge> visitor) {
    Operators.LongColumn time = FilterApi.longColumn("sampled_at");
    new RecordFileReader<>(Gauge.class, Set.of(), opened)
        .read(
            order.gaugeFiles(),
            hosts,
            FilterApi.and(FilterApi.gtEq(time, since), FilterApi.ltEq(time, until)),
            gauge -> {
              if (gauge.sampledAt() >= since && gauge.sampledAt() <= until) {
                memory.addReading();
                visitor.accept(gauge);
              }
            });
  }
}
