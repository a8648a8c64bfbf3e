package dev.joulebook.warehouse.archive;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.result.RunState;
import dev.joulebook.model.table.ArchiveIndex;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.Sql;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the archive and the results hold about runs. */
public final class StoredRuns implements ArchiveIndex {
  private static final String IS_SET_ASIDE =
      "list_contains([flag.code FOR flag IN flags], 'SET_ASIDE')";

  /** A run's newest result. */
  public record Newest(int revision, RunState state, String digest, boolean setAside) {}

  private final Database database;

  public StoredRuns(Database database) {
    this.database = database;
  }

  @Override
  public SortedSet<String> names() {
    return texts(
        "SELECT run FROM %s WHERE type IN ('run', 'run_end', 'totals') UNION SELECT run FROM %s"
            .formatted(database.scan(Table.RUN_EVENTS), database.runsIn(Table.REQUESTS)));
  }

  /** A run that has a result is found without a look at raw events. */
  @Override
  public String require(String run) {
    return database.query("SELECT run FROM _results WHERE run = ? LIMIT 1", run).rows().isEmpty()
        ? ArchiveIndex.super.require(run)
        : run;
  }

  /** The contract events, ends, totals and flags of these runs. */
  public Map<String, List<RunFact>> facts(Collection<String> runs) {
    String query =
        "SELECT DISTINCT event FROM %s WHERE type IN ('run', 'run_end', 'totals', 'flag') AND %s"
            .formatted(database.scanFor(Table.RUN_EVENTS, runs), Sql.in("run", runs));
    return texts(query).stream()
        .flatMap(StoredRuns::readable)
        .collect(Collectors.groupingBy(RunFact::run));
  }

  /** Settling meets an unreadable one too, and sets its run aside. */
  private static Stream<RunFact> readable(String event) {
    try {
      return Stream.of((RunFact) EventReader.read(event));
    } catch (BadInputException unreadable) {
      return Stream.empty();
    }
  }

  @Override
  public Set<String> withRequests(Collection<String> runs) {
    return texts(
        "SELECT DISTINCT run FROM %s WHERE %s"
            .formatted(database.scanFor(Table.REQUESTS, runs), Sql.in("run", runs)));
  }

  @Override
  public RequestLedger ledger(String run) {
    RequestLedger ledger = new RequestLedger();
    database.each(
        "SELECT id, version, fingerprint, epoch_ns(sent_at), epoch_ns(ended_at) FROM %s WHERE run = ?"
            .formatted(database.scanFor(Table.REQUESTS, List.of(run))),
        List.of(run),
        RowSink.of(
            row ->
                ledger.add(
                    (String) requireNonNull(row.get(0)),
                    (Integer) requireNonNull(row.get(1)),
                    (Long) requireNonNull(row.get(2)),
                    (Long) requireNonNull(row.get(3)),
                    (Long) requireNonNull(row.get(4)))));
    return ledger;
  }

  @Override
  public List<PowerSample> readings(String host, Boundary boundary, long since, long until) {
    return power(
            "host, meter, boundary, epoch_ns(sampled_at) AS sampled_at, watts, joules_total",
            host,
            boundary,
            since,
            until)
        .stream()
        .map(EventReader::power)
        .toList();
  }

  @Override
  public Set<String> meters(String host, Boundary boundary, long since, long until) {
    return power("DISTINCT meter", host, boundary, since, until).stream()
        .map(row -> row.required("meter", row::text))
        .collect(Collectors.toSet());
  }

  private List<Fields> power(
      String columns, String host, Boundary boundary, long since, long until) {
    String query =
        "SELECT %s FROM %s WHERE host = ? AND boundary = ? AND %s"
            .formatted(columns, power(since, until), Sql.between("sampled_at", since, until));
    return database.rows(query, List.of(host, boundary.label())).named();
  }

  @Override
  public void eachReading(
      Set<String> hosts,
      Set<String> meters,
      long since,
      long until,
      Consumer<PowerSample> visitor) {
    String which =
        String.join(
            " AND ",
            Sql.in("host", hosts),
            Sql.in("meter", meters),
            Sql.between("sampled_at", since, until));
    StoredEvents events = new StoredEvents(database);
    try {
      events.each(
          events.select(Table.POWER, power(since, until), which),
          row -> visitor.accept(EventReader.power(row)));
    } catch (IllegalStateException unreadable) {
      // Its readings are as good as lost, so they should be stored again. Settling names the file.
    }
  }

  @Override
  public void eachFact(Collection<String> runs, Consumer<RunFact> visitor) {
    database.each(
        "SELECT event FROM %s WHERE %s"
            .formatted(database.scanFor(Table.RUN_EVENTS, runs), Sql.in("run", runs)),
        List.of(),
        RowSink.of(row -> readable((String) requireNonNull(row.get(0))).forEach(visitor)));
  }

  @Override
  public void eachEvent(Table table, String type, Consumer<Event> visitor) {
    eachEvent(type, new StoredEvents(database).select(table, "true"), visitor);
  }

  @Override
  public void eachEvent(
      Table table, Set<String> hosts, long since, long until, Consumer<Event> visitor) {
    String time = table == Table.HOLDS ? "valid_from" : "sampled_at";
    String rows =
        new StoredEvents(database)
            .select(
                table,
                database.scan(table, Times.utcDay(since), Times.utcDay(until)),
                Sql.in("host", hosts) + " AND " + Sql.between(time, since, until));
    eachEvent(EventSchema.typeOf(table.row()), rows, visitor);
  }

  @Override
  public void eachOfServices(
      Table table,
      Set<String> services,
      long since,
      long until,
      long most,
      Consumer<Event> visitor) {
    StoredEvents events = new StoredEvents(database);
    String own = Sql.in("service", services);
    String rows =
        table.holdsCalls()
            ? events.select(
                table,
                database.scan(table, Times.utcDay(since), Times.utcDay(until)),
                own + " AND " + Sql.between("ended_at", since, until))
            : events.select(table, own);
    try {
      eachEvent(EventSchema.typeOf(table.row()), rows + " LIMIT " + most, visitor);
    } catch (IllegalStateException unreadable) {
      // What a damaged file held should be stored again. Settling names the file.
    }
  }

  private void eachEvent(String type, String rows, Consumer<Event> visitor) {
    new StoredEvents(database)
        .each(
            "SELECT %s AS type, * FROM (%s)".formatted(Sql.literal(type), rows),
            row -> {
              try {
                visitor.accept(EventReader.read(row));
              } catch (BadInputException unreadable) {
                // An earlier release let it in, and no event that passes today is the same.
              }
            });
  }

  @Override
  public Set<String> outdated(Collection<String> runs) {
    return texts(
        "SELECT run FROM _newest WHERE %s AND (algorithm < %d OR %s)"
            .formatted(Sql.in("run", runs), RunResult.ALGORITHM, IS_SET_ASIDE));
  }

  public Map<String, Newest> newest() {
    return newestWhere("true");
  }

  public Map<String, Newest> newest(Collection<String> runs) {
    return newestWhere(Sql.in("run", runs));
  }

  public SortedSet<String> setAside() {
    return texts("SELECT run FROM _newest WHERE " + IS_SET_ASIDE);
  }

  private Map<String, Newest> newestWhere(String condition) {
    Map<String, Newest> newest = new HashMap<>();
    String query =
        "SELECT run, revision, state, input_digest, %s AS set_aside FROM _newest WHERE %s"
            .formatted(IS_SET_ASIDE, condition);
    for (Fields row : database.query(query).named()) {
      newest.put(
          (String) requireNonNull(row.raw("run")),
          new Newest(
              row.required("revision", name -> row.count(name, 0)),
              row.required("state", name -> row.choice(name, List.of(RunState.values()))),
              row.required("input_digest", row::name),
              row.required("set_aside", row::truth)));
    }
    return newest;
  }

  public SortedSet<String> texts(String query) {
    return database.query(query).rows().stream()
        .map(row -> (String) requireNonNull(row.get(0)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private String power(long since, long until) {
    return database.scan(Table.POWER, Times.utcDay(since), Times.utcDay(until));
  }
}
