package dev.joulebook.ingest.importing;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.table.ArchiveIndex;
import dev.joulebook.model.table.Column;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Takes out of an import the events that the archive already has, so that no file is stored twice.
 */
final class DuplicateFilter {
  private final Staging staging;
  private final LongStream.Builder stored = LongStream.builder();
  private final Map<String, RequestLedger> requests = new HashMap<>();

  DuplicateFilter(Staging staging) {
    this.staging = staging;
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
    contents.tables.forEach((table, type) -> archive.eachEvent(table, type, this::addStored));
    long[] hashes = stored.build().sorted().toArray();
    if (hashes.length == 0 && requests.isEmpty()) {
      return;
    }
    Predicate<Event> isStored =
        event ->
            event instanceof Request request
                ? requests.containsKey(request.run()) && requests.get(request.run()).holds(request)
                : Arrays.binarySearch(hashes, hash(event)) >= 0;
    staging.context().removeIf(isStored);
    // Without stored requests or totals, its requests need not be read back.
    if (!requests.isEmpty() || staging.load().contents().hasFacts) {
      staging.load().removeIf(isStored);
    }
  }

  private static long hash(Event event) {
    if (event instanceof PowerSample sample) {
      Fingerprint hash = new Fingerprint();
      Column.of(PowerSample.class).forEach(column -> hash.add(column.valueIn(sample)));
      return hash.value();
    }
    return new Fingerprint()
        .add(event instanceof Reject reject ? reject.id() : EventWriter.line(event))
        .value();
  }
}
