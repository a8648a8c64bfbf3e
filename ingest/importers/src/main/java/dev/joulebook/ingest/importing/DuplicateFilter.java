package dev.joulebook.ingest.importing;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.table.ArchiveIndex;
import dev.joulebook.model.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Takes out of an import the events that the archive already has, so that no file is stored twice.
 * It joins hashes on disk, and keeps one bit in memory for each event of the import.
 */
final class DuplicateFilter implements Closeable {
  private final Staging staging;
  private final HashBuckets stored = new HashBuckets(1);
  private final HashBuckets given = new HashBuckets(2);
  private final Map<String, RequestLedger> requests = new HashMap<>();
  private final Set<Event> totals = new HashSet<>();

  DuplicateFilter(Staging staging) {
    this.staging = staging;
  }

  void addStored(String run, RequestLedger ledger) {
    requests.put(run, ledger);
  }

  void addStored(Event event) {
    stored.add(hash(event));
    if (event instanceof Totals) {
      totals.add(event);
    }
  }

  /** Adds what the archive has of the hosts, times and tables that the import touches. */
  void addStored(ArchiveIndex archive) {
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
        (table, reach) -> {
          if (table.holdsCalls()) {
            return;
          }
          if (table.isDaily()) {
            archive.eachEvent(
                table,
                reach.hosts,
                reach.earliest,
                reach.latest,
                event -> {
                  addStored(event);
                  if (event instanceof Hold hold) {
                    staging.holds().addStored(hold);
                  }
                });
          } else {
            archive.eachEvent(table, EventSchema.typeOf(table.row()), this::addStored);
          }
        });
  }

  /** Call it last, once all that stays in the archive has been added. */
  void dropFromImport() {
    if (!stored.isEmpty()) {
      staging.context().remove(repeats());
    }
    // Without stored requests or totals, its requests need not be read back.
    if (!requests.isEmpty() || (!totals.isEmpty() && staging.load().contents().hasFacts)) {
      staging
          .load()
          .removeIf(
              event ->
                  event instanceof Request request
                      ? requests.containsKey(request.run())
                          && requests.get(request.run()).holds(request)
                      : totals.contains(event));
    }
  }

  /** The positions of the stored events among those of the import's context. */
  private BitSet repeats() {
    int[] position = {0};
    staging.context().eachEvent(event -> given.add(hash(event), position[0]++));
    BitSet repeats = new BitSet(position[0]);
    for (int bucket = 0; bucket < HashBuckets.BUCKETS; bucket++) {
      long[] hashes = stored.rows(bucket);
      Arrays.sort(hashes);
      long[] rows = given.rows(bucket);
      for (int at = 0; at < rows.length; at += 2) {
        if (Arrays.binarySearch(hashes, rows[at]) >= 0) {
          repeats.set((int) rows[at + 1]);
        }
      }
    }
    return repeats;
  }

  private static long hash(Event event) {
    // These two come by the million, and their JSON would cost more than all the rest.
    if (event instanceof PowerSample || event instanceof Gauge) {
      Fingerprint hash = new Fingerprint();
      Column.of(event.getClass()).forEach(column -> hash.add(column.valueIn(event)));
      return hash.value();
    }
    return new Fingerprint()
        .add(event instanceof Reject reject ? reject.id() : EventWriter.line(event))
        .value();
  }

  @Override
  public void close() {
    try (given) {
      stored.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
