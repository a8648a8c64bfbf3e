package dev.joulebook.warehouse.archive;

import dev.joulebook.model.Fields;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All the events that one run's result is a function of. */
public final class RunExport {
  private final Database database;
  private final StoredEvents events;
  private final String run;

  public RunExport(Database database, String run) {
    this.database = database;
    events = new StoredEvents(database);
    this.run = new StoredRuns(database).require(run);
  }

  /**
   * Gives each event as a line of JSON. Every version is kept, as an amendment is part of the
   * record.
   */
  public void eachLine(Consumer<String> visitor) {
    String own = "run = " + Sql.literal(run);
    events.each(
        "SELECT DISTINCT event, type <> 'run' AS later FROM %s WHERE %s ORDER BY later, event"
            .formatted(database.scan(Table.RUN_EVENTS), own),
        row -> visitor.accept(String.valueOf(row.raw("event"))));
    Consumer<Event> write = event -> visitor.accept(EventWriter.line(event));
    events.each(
        events.select(Table.REQUESTS, own)
            + " QUALIFY row_number() OVER (PARTITION BY id, version, fingerprint) = 1 ORDER BY sent_at, id, version, fingerprint",
        row -> write.accept(EventReader.request(row)));
    events.each(
        "SELECT DISTINCT * FROM (%s) ORDER BY ALL"
            .formatted(events.select(Table.POWER, readings())),
        row -> write.accept(EventReader.power(row)));
    events.each(
        "SELECT DISTINCT 'gauge' AS type, * FROM (%s) ORDER BY ALL"
            .formatted(events.select(Table.GAUGES, readings())),
        row -> write.accept(EventReader.read(row)));
    events.each(
        "SELECT DISTINCT 'reject' AS type, * FROM (%s) ORDER BY line, id"
            .formatted(events.select(Table.REJECTS, own)),
        row -> write.accept(EventReader.read(row)));
  }

  /**
   * The run's own readings, and its hosts' as far around its window and idle time as can affect it.
   */
  private String readings() {
    List<RunFact> facts = new StoredRuns(database).facts(List.of(run)).getOrDefault(run, List.of());
    Contract contract = ContractHistory.among(facts).current();
    List<String> spans = new ArrayList<>(List.of("false"));
    for (Fields window :
        database
            .query("SELECT window_start, window_end FROM operating_points WHERE run = ?", run)
            .named()) {
      around(window.time("window_start"), window.time("window_end")).ifPresent(spans::add);
    }
    around(contract.integer(ContractKey.IDLE_START), contract.integer(ContractKey.IDLE_END))
        .ifPresent(spans::add);
    return "host = %s OR (%s AND (%s))"
        .formatted(
            Sql.literal(Contract.privateHost(run)),
            Sql.in("host", contract.list(ContractKey.HOSTS)),
            String.join(" OR ", spans));
  }

  private static Optional<String> around(@Nullable Long start, @Nullable Long end) {
    // Views round their times down to microseconds.
    return start == null || end == null
        ? Optional.empty()
        : Optional.of(
            Sql.between(
                "sampled_at",
                start - PowerSample.REACH_NANOS,
                end + PowerSample.REACH_NANOS + 1000));
  }
}
