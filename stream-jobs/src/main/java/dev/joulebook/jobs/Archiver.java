package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.event.Barrier;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.event.Usage;
import dev.joulebook.model.table.ColumnVector;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.model.table.Table;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Decodes messages, and writes each event to its table. One task uses it. */
final class Archiver {
  /**
   * Which events are archived.
   *
   * @param onlyKey unless it is null, other messages are passed over
   * @param deleted what these took back is left out
   * @param onlyAbout unless it is null, so is all that these do not cover
   */
  record Scope(@Nullable String onlyKey, List<Deletion> deleted, @Nullable List<Deletion> onlyAbout)
      implements Serializable {}

  /** What a message added; agents send the {@code routine} rows all day, and nobody waits. */
  record Written(int rows, int routine) {}

  private static final String REQUESTS = Table.REQUESTS.folder();

  private final DatedFolders power = DatedFolders.daily(Table.POWER);
  private final DatedFolders gauges = DatedFolders.daily(Table.GAUGES);
  private final DatedFolders holds = DatedFolders.daily(Table.HOLDS);
  private final DatedFolders calls = DatedFolders.daily(Table.CALLS);
  private final DatedFolders spans = DatedFolders.daily(Table.SPANS);
  private final byte @Nullable [] onlyKey;
  private final DeletionFilter deleted;
  private final @Nullable DeletionFilter onlyAbout;
  private final EventCounters archived;
  private final Counter dropped;

  Archiver(Scope scope, MetricGroup metrics) {
    onlyKey = scope.onlyKey == null ? null : scope.onlyKey.getBytes(UTF_8);
    deleted = new DeletionFilter(scope.deleted);
    onlyAbout = scope.onlyAbout == null ? null : new DeletionFilter(scope.onlyAbout);
    archived = EventCounters.in(metrics);
    dropped = JobMetric.DELETED_EVENTS.in(metrics);
  }

  Written write(KafkaMessage message, TableFiles files) throws IOException {
    List<Event> events = new ArrayList<>();
    List<EventColumns> whole = new ArrayList<>();
    if (onlyKey == null || Arrays.equals(onlyKey, message.key())) {
      Messages.decode(
          message,
          events::add,
          columns -> {
            if (onlyAbout == null && !deleted.mayDrop(columns)) {
              whole.add(columns);
            } else {
              events.addAll(columns.events());
            }
          });
    }
    int rows = 0;
    int routine = 0;
    for (Event event : events) {
      if (deleted.drops(event, message.publishedAt())) {
        dropped.inc();
      } else if (!(event instanceof Barrier) && (onlyAbout == null || onlyAbout.concerns(event))) {
        archived.count(event);
        files.write(
            folder(event), event instanceof RunFact fact ? RunEventRow.of(fact) : (Record) event);
        rows++;
        routine += isRoutine(event) ? 1 : 0;
      }
    }
    for (EventColumns columns : whole) {
      write(columns, files);
      archived.events().inc(columns.size());
      rows += columns.size();
    }
    return new Written(rows, routine);
  }

  private void write(EventColumns columns, TableFiles files) throws IOException {
    ColumnVector ends = columns.vector("ended_at");
    boolean daily = columns.type() == Call.class;
    for (int from = 0, to; from < columns.size(); from = to) {
      String folder = daily ? calls.at(ends.number(from)) : REQUESTS;
      to = daily ? from + 1 : columns.size();
      while (to < columns.size() && calls.at(ends.number(to)).equals(folder)) {
        to++;
      }
      files.write(folder, new EventColumns.Slice(columns, from, to));
    }
  }

  private String folder(Event event) {
    if (event instanceof Request) {
      return REQUESTS;
    } else if (event instanceof PowerSample sample) {
      return power.at(sample.sampledAt());
    } else if (event instanceof Gauge gauge) {
      return gauges.at(gauge.sampledAt());
    } else if (event instanceof Hold hold) {
      return holds.at(hold.validFrom());
    } else if (event instanceof Call call) {
      return calls.at(call.endedAt());
    } else if (event instanceof Span span) {
      return spans.at(span.endedAt());
    }
    return (event instanceof RunFact ? Table.RUN_EVENTS : Table.of(event.getClass())).folder();
  }

  private static boolean isRoutine(Event event) {
    return event instanceof PowerSample
        || event instanceof Gauge
        || event instanceof Hold
        || event instanceof Usage;
  }
}
