package dev.joulebook.jobs;

import dev.joulebook.energy.ledger.LedgerArchive;
import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.RecordFileReader;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.table.LedgerOrder;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;

/** The inputs of the ledger, from the Parquet files that an order names. */
record LedgerFiles(LedgerOrder order, OpenFiles opened) implements LedgerArchive {
  @Override
  public void hostHours(Set<String> hosts, long since, long until, Consumer<HostHour> visitor) {
    new RecordFileReader<>(HostHour.class, Set.of("flags", "gpu_wh"), opened)
        .read(order.hourFiles(), hosts, within("hour", since, until), visitor);
  }

  @Override
  public void holds(Set<String> hosts, long since, long until, Consumer<Hold> visitor) {
    FilterPredicate wanted =
        FilterApi.and(
            FilterApi.lt(FilterApi.longColumn("valid_from"), until),
            FilterApi.or(
                FilterApi.gt(FilterApi.longColumn("valid_to"), since),
                FilterApi.gt(FilterApi.intColumn("version"), 0)));
    new RecordFileReader<>(Hold.class, Set.of(), opened)
        .read(order.holdFiles(), hosts, wanted, visitor);
  }

  @Override
  public void gauges(Set<String> hosts, long since, long until, Consumer<Gauge> visitor) {
    new RecordFileReader<>(Gauge.class, Set.of(), opened)
        .read(order.gaugeFiles(), hosts, within("sampled_at", since, until), visitor);
  }

  static FilterPredicate within(String time, long since, long until) {
    return FilterApi.and(
        FilterApi.gtEq(FilterApi.longColumn(time), since),
        FilterApi.lt(FilterApi.longColumn(time), until));
  }
}
