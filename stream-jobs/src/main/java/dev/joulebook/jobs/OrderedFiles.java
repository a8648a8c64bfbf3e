package dev.joulebook.jobs;

import dev.joulebook.energy.RunArchive;
import dev.joulebook.jobs.parquet.Footers;
import dev.joulebook.jobs.parquet.RecordFileReader;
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
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.io.api.Binary;

/** A run's events, read from the Parquet files that its order names. */
record OrderedFiles(SettleOrder order, Footers footers) implements RunArchive {
  @Override
  public List<RunFact> facts() {
    List<RunFact> facts = new ArrayList<>();
    new RecordFileReader<>(RunEventRow.class, Set.of(), footers)
        .read(
            order.runEventFiles(),
            thisRun(),
            row -> {
              if (row.run().equals(order.run())) {
                facts.add(row.fact());
              }
            });
    return facts;
  }

  @Override
  public void gaps(Consumer<RequestGaps> visitor) {
    new RecordFileReader<>(RequestGaps.class, Set.of(), footers)
        .read(
            order.requestFiles(),
            thisRun(),
            gaps -> {
              if (gaps.run().equals(order.run())) {
                visitor.accept(gaps);
              }
            });
  }

  @Override
  public void requests(Consumer<Request> visitor) {
    new RecordFileReader<>(Request.class, Set.of("chunk_gaps_us"), footers)
        .read(
            order.requestFiles(),
            thisRun(),
            request -> {
              if (request.run().equals(order.run())) {
                visitor.accept(request);
              }
            });
  }

  @Override
  public void power(Set<String> hosts, long since, long until, Consumer<PowerSample> visitor) {
    new PowerFiles(order.powerFiles(), footers).power(hosts, since, until, visitor);
  }

  private FilterPredicate thisRun() {
    return FilterApi.eq(FilterApi.binaryColumn("run"), Binary.fromString(order.run()));
  }
}
