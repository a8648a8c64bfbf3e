package dev.joulebook.ingest.importing;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.table.ArchiveIndex;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Table;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * Takes out of an import the events that the archive already has, so that no file is stored twice.
 */
final class DuplicateFilter {
  private final Staging staging;
  private final SpilledHashes stored;
  private final Map<String, RequestLedger> requests = new HashMap<>();

  DuplicateFilter(Staging staging) {
    this.staging = staging;
    stored = new SpilledHashes(staging.shelf());
  }

  void addStored(String run, RequestLedger ledger) {
    requests.put(run, ledger);
  }

  void addStored(Event event) {
    stored.add(hash(event));
  }

  /** Call it last, once the facts and requests that stay in the archive have been added. */
  void dropFromImport(ArchiveIndex archive) {
    StagedMessages.Contents contents = staging.context().contents();
    if (!contents.hosts.isEmpty()) {
      archive.eachReading(
          contents.hosts,
          contents.meters,
          contents.earliestReading,
          contents.latestReading,
          sample -> {
            if (!staging.isReplaced(sample)) {
              addStored(sample);
            }
          });
    }
    contents.tables.forEach(
        (table, type) -> {
          LongSummaryStatistics times = contents.times.get(table);
          if (times == null) {
            archive.eachEvent(table, type, this::addStored);
          } else {
            String column = table == Table.HOLDS ? "valid_from" : "sampled_at";
            archive.eachEventWithin(
                table, type, column, times.getMin(), times.getMax(), this::addStored);
          }
        });
    if (stored.isEmpty() && requests.isEmpty()) {
      return;
    }
    LongPredicate hashes = stored.lookup();
    Predicate<Event> isStored =
        event ->
            event instanceof Request request
                ? requests.containsKey(request.run()) && requests.get(request.run()).holds(request)
                : hashes.test(hash(event));
    staging.context().removeIf(isStored);
    // Without stored requests or totals, its requests need not be read back.
    if (!requests.isEmpty() || staging.load().contents().hasFacts) {
      staging.load().removeIf(isStored);
    }
  }

  private static long hash(Event event) {
    if (event instanceof PowerSample || event instanceof Gauge) {
      Fingerprint hash = new Fingerprint();
      Column.of(event instanceof Gauge ? Gauge.class : PowerSample.class)
          .forEach(column -> hash.add(column.valueIn(event)));
      return hash.value();
    }
    return new Fingerprint()
        .add(event instanceof Reject reject ? reject.id() : EventWriter.line(event))
        .value();
  }
}
