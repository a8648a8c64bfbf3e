package dev.joulebook.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.event.BatchReader;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.ProducerFlag;
import dev.joulebook.model.event.ReportedFigure;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.ArchiveIndex;
import dev.joulebook.model.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Stages imports against an archive in memory, and keeps what they would have published. */
final class Imports implements ArchiveIndex {
  final Path folder;
  final List<Event> events = new ArrayList<>();
  List<String> notes = List.of();
  boolean replace;
  boolean prune;
  ImportOptions options = ImportOptions.DEFAULT;

  Imports(Path folder) {
    this.folder = folder;
  }

  Path write(String name, String text) {
    return write(name, text.replace('\'', '"').getBytes(UTF_8));
  }

  Path write(String name, byte[] bytes) {
    try {
      Files.createDirectories(folder.resolve(name).getParent());
      return Files.write(folder.resolve(name), bytes);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  Imports load(Path path, String... settings) {
    return load(
        new ImportGroup(
            List.of(path), List.of(), null, null, null, Settings.parse(List.of(settings), null)));
  }

  Imports load(String name, String text) {
    return load(write(name, text));
  }

  Imports in(String zone) {
    options = new ImportOptions(null, List.of(), List.of(), ZoneId.of(zone), null, false);
    return this;
  }

  /** As with --from, --call-map, --service and --map. */
  Imports calls(String format, String callMap, String service, String... columns) {
    CallMapping mapping = CallMapping.load(callMap == null ? null : write("calls.yaml", callMap));
    options =
        new ImportOptions(
            format,
            List.of(),
            List.of(),
            null,
            null,
            null,
            null,
            null,
            false,
            ColumnMap.parse(List.of(columns)),
            null,
            null,
            mapping.allIn(service));
    return this;
  }

  /** All that was stored or said, as text. */
  String everything() {
    return events + "\n" + notes;
  }

  Imports power(String host, Path... logs) {
    return load(
        new ImportGroup(List.of(), List.of(logs), host, Boundary.WALL, null, Settings.NONE));
  }

  Imports load(ImportGroup... groups) {
    try (StagedImport staged = StagedImport.read(List.of(groups), options, Progress.NONE)) {
      if (prune) {
        staged.pruneStored();
      } else if (replace) {
        staged.replaceStored();
      }
      staged.reconcile(this);
      staged.deletions().forEach(deletion -> events.removeIf(deletion::covers));
      for (StagedMessages spool : List.of(staged.context(), staged.load())) {
        spool.eachMessage(message -> events.addAll(BatchReader.read(message)));
      }
      notes = staged.notes();
      return this;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  <T extends Event> List<T> all(Class<T> type) {
    return Event.only(type, events);
  }

  List<String> flags() {
    return all(ProducerFlag.class).stream().map(ProducerFlag::code).toList();
  }

  double reported(String name) {
    return figure(name).reported();
  }

  String explanation(String name) {
    return figure(name).explanation();
  }

  private ReportedFigure figure(String name) {
    return all(ReportedFigure.class).stream()
        .filter(each -> each.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  ContractHistory history(String run) {
    return ContractHistory.among(facts(List.of(run)).get(run));
  }

  Contract onlyContract() {
    assertThat(names()).hasSize(1);
    return history(names().first()).current();
  }

  @Override
  public SortedSet<String> names() {
    return all(RunDeclaration.class).stream()
        .map(RunFact::run)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  Map<String, List<RunFact>> facts(Collection<String> runs) {
    return all(RunFact.class).stream().collect(Collectors.groupingBy(RunFact::run));
  }

  @Override
  public Set<String> withRequests(Collection<String> runs) {
    return all(Request.class).stream().map(Request::run).collect(Collectors.toSet());
  }

  @Override
  public RequestLedger ledger(String run) {
    RequestLedger ledger = new RequestLedger();
    all(Request.class).stream().filter(each -> each.run().equals(run)).forEach(ledger::add);
    return ledger;
  }

  @Override
  public void eachReading(
      Set<String> hosts,
      Set<String> meters,
      long since,
      long until,
      Consumer<PowerSample> visitor) {
    all(PowerSample.class).stream()
        .filter(each -> hosts.contains(each.host()) && meters.contains(each.meter()))
        .filter(each -> each.sampledAt() >= since && each.sampledAt() <= until)
        .forEach(visitor);
  }

  @Override
  public void eachFact(Collection<String> runs, Consumer<RunFact> visitor) {
    all(RunFact.class).stream().filter(each -> runs.contains(each.run())).forEach(visitor);
  }

  @Override
  public void eachEvent(Table table, String type, Consumer<Event> visitor) {
    events.stream().filter(table.row()::isInstance).forEach(visitor);
  }

  @Override
  public void eachEvent(
      Table table, Set<String> hosts, long since, long until, Consumer<Event> visitor) {
    BiPredicate<String, Long> wanted =
        (host, time) -> hosts.contains(host) && time >= since && time <= until;
    events.stream()
        .filter(table.row()::isInstance)
        .filter(
            event ->
                event instanceof Hold hold
                    ? wanted.test(hold.host(), hold.validFrom())
                    : event instanceof Gauge gauge && wanted.test(gauge.host(), gauge.sampledAt()))
        .forEach(visitor);
  }

  @Override
  public void eachOfServices(
      Table table,
      Set<String> services,
      long since,
      long until,
      long most,
      Consumer<Event> visitor) {
    events.stream().filter(table.row()::isInstance).limit(most).forEach(visitor);
  }

  @Override
  public Set<String> meters(String host, Boundary boundary, long since, long until) {
    return readings(host, boundary, since, until).stream()
        .map(PowerSample::meter)
        .collect(Collectors.toSet());
  }

  @Override
  public Set<String> outdated(Collection<String> runs) {
    return Set.of();
  }

  @Override
  public List<PowerSample> readings(String host, Boundary boundary, long since, long until) {
    return all(PowerSample.class).stream()
        .filter(
            each ->
                each.host().equals(host)
                    && each.boundary() == boundary
                    && each.sampledAt() >= since
                    && each.sampledAt() <= until)
        .toList();
  }
}
