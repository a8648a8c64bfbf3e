package dev.joulebook.warehouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Fields;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All the events that one run's result is a function of. */
public final class RunExport {
  private final Database database;
  private final String run;

  public RunExport(Database database, String run) {
    this.database = database;
    this.run = new StoredRuns(database).require(run);
  }

  /**
   * Gives each event as a line of JSON. Every version is kept, as an amendment is part of the
   * record.
   */
  public void eachLine(Consumer<String> visitor) {
    String own = "run = " + Sql.literal(run);
    each(
        "SELECT DISTINCT event, type <> 'run' AS later FROM %s WHERE %s ORDER BY later, event"
            .formatted(database.scan(Table.RUN_EVENTS), own),
        row -> visitor.accept(String.valueOf(row.get("event"))));
    Consumer<Event> write = event -> visitor.accept(EventWriter.line(event));
    each(
        select(Table.REQUESTS, own)
            + " QUALIFY row_number() OVER (PARTITION BY id, version, fingerprint) = 1 ORDER BY sent_at, id, version, fingerprint",
        row -> write.accept(EventReader.request(new Fields(row, null))));
    each(
        "SELECT DISTINCT * FROM (%s) ORDER BY ALL".formatted(select(Table.POWER, readings())),
        row -> write.accept(EventReader.power(new Fields(row, null))));
    each(
        "SELECT DISTINCT 'reject' AS type, * FROM (%s) ORDER BY line, id"
            .formatted(select(Table.REJECTS, own)),
        row -> write.accept(EventReader.read(new Fields(row, null))));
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

  private String select(Table table, String condition) {
    String columns =
        table.columns().stream()
            .map(
                column ->
                    (column.kind() == Column.Kind.TIME
                            ? "epoch_ns(\"%1$s\") AS \"%1$s\""
                            : "\"%s\"")
                        .formatted(column.name()))
            .collect(joining(", "));
    return "SELECT %s FROM (FROM %s WHERE %s)".formatted(columns, database.scan(table), condition);
  }

  private void each(String query, Consumer<Map<String, @Nullable Object>> visitor) {
    database.ask(
        query,
        new RowSink() {
          private List<String> names = List.of();

          @Override
          public void start(List<String> columns) {
            names = columns;
          }

          @Override
          public void row(List<? extends @Nullable Object> values) {
            Map<String, @Nullable Object> named = new HashMap<>();
            for (int i = 0; i < names.size(); i++) {
              named.put(
                  names.get(i),
                  values.get(i) instanceof List<?> gaps
                      ? gaps.stream()
                          .mapToInt(gap -> ((Number) requireNonNull(gap)).intValue())
                          .toArray()
                      : values.get(i));
            }
            visitor.accept(named);
          }

          @Override
          public void end() {}
        });
  }
}
