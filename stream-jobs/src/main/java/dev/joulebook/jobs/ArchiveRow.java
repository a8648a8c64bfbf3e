package dev.joulebook.jobs;

import static java.util.Objects.requireNonNull;

import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.model.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * A row for one of the archive's tables, in a form that Flink serializes without Kryo.
 *
 * @param messageEnd follows the rows of a message, even if it had none
 * @param flat the wire form of any other {@link FlatEvent}; these are few
 */
public record ArchiveRow(
    @Nullable Request request,
    @Nullable PowerSample power,
    @Nullable Gauge gauge,
    @Nullable Hold hold,
    @Nullable Call call,
    @Nullable Span span,
    @Nullable RunEventRow runEvent,
    @Nullable Reject reject,
    @Nullable String flat,
    @Nullable MessageEnd messageEnd) {
  /** The place of a message in the topic. */
  public record MessageEnd(int partition, long offset) {}

  static ArchiveRow endOf(int partition, long offset) {
    return new ArchiveRow(
        null, null, null, null, null, null, null, null, null, new MessageEnd(partition, offset));
  }

  static ArchiveRow of(Event event) {
    return new ArchiveRow(
        event instanceof Request value ? value : null,
        event instanceof PowerSample value ? value : null,
        event instanceof Gauge value ? value : null,
        event instanceof Hold value ? value : null,
        event instanceof Call value ? value : null,
        event instanceof Span value ? value : null,
        event instanceof RunFact value ? RunEventRow.of(value) : null,
        event instanceof Reject value ? value : null,
        event instanceof FlatEvent
                && !(event instanceof Gauge
                    || event instanceof Hold
                    || event instanceof Call
                    || event instanceof Span)
            ? EventWriter.line(event)
            : null,
        null);
  }

  static final class Router implements TableFiles.Router<ArchiveRow> {
    private static final long serialVersionUID = 1L;
    private static final String REQUESTS = Table.REQUESTS.folder();
    private final DatedFolders power = DatedFolders.daily(Table.POWER);
    private final DatedFolders gauges = DatedFolders.daily(Table.GAUGES);
    private final DatedFolders holds = DatedFolders.daily(Table.HOLDS);
    private final DatedFolders calls = DatedFolders.daily(Table.CALLS);
    private final DatedFolders spans = DatedFolders.daily(Table.SPANS);

    @Override
    public String folder(ArchiveRow row) {
      if (row.request != null) {
        return REQUESTS;
      } else if (row.power != null) {
        return power.at(row.power.sampledAt());
      } else if (row.gauge != null) {
        return gauges.at(row.gauge.sampledAt());
      } else if (row.hold != null) {
        return holds.at(row.hold.validFrom());
      } else if (row.call != null) {
        return calls.at(row.call.endedAt());
      } else if (row.span != null) {
        return spans.at(row.span.endedAt());
      } else if (row.flat != null) {
        return Table.of(record(row).getClass()).folder();
      }
      return (row.reject != null ? Table.REJECTS : Table.RUN_EVENTS).folder();
    }

    @Override
    public Record record(ArchiveRow row) {
      if (row.request != null) {
        return row.request;
      } else if (row.power != null) {
        return row.power;
      } else if (row.gauge != null) {
        return row.gauge;
      } else if (row.hold != null) {
        return row.hold;
      } else if (row.call != null) {
        return row.call;
      } else if (row.span != null) {
        return row.span;
      } else if (row.flat != null) {
        return (Record) EventReader.read(row.flat);
      }
      return row.reject != null ? row.reject : requireNonNull(row.runEvent);
    }
  }
}
