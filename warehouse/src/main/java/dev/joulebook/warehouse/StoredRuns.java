package dev.joulebook.warehouse;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.result.RunState;
import dev.joulebook.model.table.ArchiveIndex;
import dev.joulebook.model.table.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the archive and the results hold about runs. */
public final class StoredRuns implements ArchiveIndex {
  /** A run's newest result. */
  public record Newest(int revision, RunState state, String digest) {}

  private final Database database;

  public StoredRuns(Database database) {
    this.database = database;
  }

  @Override
  public SortedSet<String> names() {
    return texts(
        "SELECT run FROM %s WHERE type IN ('run', 'run_end', 'totals') UNION SELECT run FROM %s"
            .formatted(database.scan(Table.RUN_EVENTS), database.scan(Table.REQUESTS)));
  }

  @Override
  public Map<String, List<RunFact>> facts(Collection<String> runs) {
    String query =
        "SELECT DISTINCT event FROM %s WHERE type IN ('run', 'run_end', 'totals', 'flag') AND %s"
            .formatted(database.scan(Table.RUN_EVENTS), Sql.in("run", runs));
    return texts(query).stream()
        .map(event -> (RunFact) EventReader.read(event))
        .collect(Collectors.groupingBy(RunFact::run));
  }

  @Override
  public Set<String> withRequests(Collection<String> runs) {
    return texts(
        "SELECT DISTINCT run FROM %s WHERE %s"
            .formatted(database.scan(Table.REQUESTS), Sql.in("run", runs)));
  }

  @Override
  public RequestLedger ledger(String run) {
    RequestLedger ledger = new RequestLedger();
    String query =
        "SELECT id, version, fingerprint FROM %s WHERE run = ?"
            .formatted(database.scan(Table.REQUESTS));
    for (List<@Nullable Object> row : database.rows(query, List.of(run)).rows()) {
      ledger.add(
          (String) requireNonNull(row.get(0)),
          (Integer) requireNonNull(row.get(1)),
          (Long) requireNonNull(row.get(2)));
    }
    return ledger;
  }

  @Override
  public List<PowerSample> readings(String host, Boundary boundary, long since, long until) {
    String query =
        """
        SELECT host, meter, boundary, epoch_ns(sampled_at) AS sampled_at, watts, joules_total
        FROM %s WHERE host = ? AND boundary = ?
          AND sampled_at BETWEEN make_timestamp_ns(?::BIGINT) AND make_timestamp_ns(?::BIGINT)
        """
            .formatted(database.scan(Table.POWER));
    List<Object> which = List.of(host, boundary.label(), since, until);
    return database.rows(query, which).named().stream().map(EventReader::power).toList();
  }

  public Map<String, Newest> newest() {
    Map<String, Newest> newest = new HashMap<>();
    for (Fields row :
        database.query("SELECT run, revision, state, input_digest FROM _newest").named()) {
      newest.put(
          row.required("run", row::name),
          new Newest(
              row.required("revision", name -> row.count(name, 0)),
              row.required("state", name -> row.choice(name, List.of(RunState.values()))),
              row.required("input_digest", row::name)));
    }
    return newest;
  }

  SortedSet<String> texts(String query) {
    return database.query(query).rows().stream()
        .map(row -> (String) requireNonNull(row.get(0)))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
