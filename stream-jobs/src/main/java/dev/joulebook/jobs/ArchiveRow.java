package dev.joulebook.jobs;

import static java.util.Objects.requireNonNull;

import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Barrier;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.model.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * A row for one of the archive's tables, in a form that Flink serializes without Kryo.
 *
 * @param flat the wire form of a {@link FlatEvent}; these are few
 */
public record ArchiveRow(
    @Nullable Request request,
    @Nullable PowerSample power,
    @Nullable RunEventRow runEvent,
    @Nullable Reject reject,
    @Nullable Barrier barrier,
    @Nullable String flat) {

  static ArchiveRow of(Event event) {
    return new ArchiveRow(
        event instanceof Request value ? value : null,
        event instanceof PowerSample value ? value : null,
        event instanceof RunFact value ? RunEventRow.of(value) : null,
        event instanceof Reject value ? value : null,
        event instanceof Barrier value ? value : null,
        event instanceof FlatEvent ? EventWriter.line(event) : null);
  }

  static final class Router implements ParquetSink.Router<ArchiveRow> {
    private static final long serialVersionUID = 1L;
    private static final String REQUESTS = Table.REQUESTS.folder();
    private static final String POWER = Table.POWER.folder() + "/";

    @Override
    public String folder(ArchiveRow row) {
      if (row.request != null) {
        return REQUESTS;
      } else if (row.power != null) {
        return POWER + Times.utcDay(row.power.sampledAt());
      } else if (row.barrier != null) {
        return Table.BARRIERS + "/" + row.barrier.token();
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
      } else if (row.barrier != null) {
        return row.barrier;
      } else if (row.flat != null) {
        return (Record) EventReader.read(row.flat);
      }
      return row.reject != null ? row.reject : requireNonNull(row.runEvent);
    }
  }
}
