package dev.joulebook.jobs;

import dev.joulebook.energy.RunArchive;
import dev.joulebook.jobs.parquet.RecordFileReader;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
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
record OrderedFiles(SettleOrder order) implements RunArchive {
  @Override
  public List<RunFact> facts() {
    List<RunFact> facts = new ArrayList<>();
    new RecordFileReader<>(RunEventRow.class, Set.of())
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
  public void requests(boolean withGaps, Consumer<Request> visitor) {
    new RecordFileReader<>(Request.class, withGaps ? Set.of() : Set.of("chunk_gaps_us"))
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
    new PowerFiles(order.powerFiles()).power(hosts, since, until, visitor);
  }

  private FilterPredicate thisRun() {
    return FilterApi.eq(FilterApi.binaryColumn("run"), Binary.fromString(order.run()));
  }
}
