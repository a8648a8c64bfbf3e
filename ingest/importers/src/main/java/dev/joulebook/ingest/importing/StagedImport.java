package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.corrections.Corrections;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.Tariff;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.table.ArchiveIndex;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Events that have been read and checked, and not yet published. Call {@link #reconcile}, apply the
 * {@link #deletions}, then publish {@link #context} and only after it {@link #load}: a run's end is
 * then known before its requests, so an interrupted import leaves a run that is plainly unfinished.
 */
public final class StagedImport implements Closeable {
  private final Staging staging;
  private boolean fromFiles;
  private boolean hadEvents;
  private boolean hadCalls;

  private StagedImport(Staging staging) {
    this.staging = staging;
  }

  public static StagedImport read(
      List<ImportGroup> groups, ImportOptions options, Progress progress) throws IOException {
    Formats.requireKnown(options.format());
    Staging staging = new Staging(options);
    try {
      for (ImportGroup group : groups) {
        new GroupReader(group, staging, progress).read();
      }
      if (options.site() != null
          && staging.fleetEvents().stream().noneMatch(Tariff.class::isInstance)) {
        throw new BadInputException(
            "--site is for prices or carbon over time, and no file was read as those; name their columns with --map, and give --from tariffs");
      }
      if (!options.calls().equals(CallMapping.DEFAULT) && !staging.callsMapped()) {
        throw new BadInputException(
            "--service and --call-map are for spans, gateways' logs and tables of calls, and no file was read as those; leave them out, or give --from");
      }
      staging.drafts().values().forEach(RunDraft::requireSomeAfterSkip);
      Identities.requireOwnStarts(staging.drafts().values());
      StagedImport staged = new StagedImport(staging);
      staged.fromFiles = true;
      return staged;
    } catch (IOException | RuntimeException failure) {
      staging.close();
      throw failure;
    }
  }

  /** Stages the events that {@code producer} gives to its argument. */
  public static StagedImport of(Consumer<Consumer<Event>> producer) {
    Staging staging = new Staging(ImportOptions.DEFAULT);
    ImportGroup none = new ImportGroup(List.of(), List.of(), null, null, null, Settings.NONE);
    producer.accept(new Intake(staging, none, Settings.NONE, new HashMap<>())::accept);
    return new StagedImport(staging);
  }

  /** Stages events exactly as given, with no end implied. Do not {@link #reconcile} them. */
  public static StagedImport verbatim(Consumer<Consumer<Event>> producer) {
    Staging staging = new Staging(ImportOptions.DEFAULT);
    producer.accept(
        event -> (event instanceof Request ? staging.load() : staging.context()).add(event));
    return new StagedImport(staging);
  }

  /**
   * Lets its runs, logs and the fleet's terms take the place of stored ones that they differ from.
   */
  public void replaceStored() {
    staging.correct(Corrections.Mode.REPLACE);
  }

  /** Like {@link #replaceStored}, and withdraws the host rates and owner rules that it lacks. */
  public void pruneStored() {
    if (staging.fleetEvents().stream()
        .noneMatch(
            event -> event instanceof Host || event instanceof Owner || event instanceof Service)) {
      throw new BadInputException(
          "--prune is for host rates, owner rules and services, and this import has none; leave it out");
    }
    staging.correct(Corrections.Mode.PRUNE);
  }

  /**
   * Refuses what would spoil stored runs or contradict the fleet's terms, and completes the events.
   * Call it once.
   */
  public void reconcile(ArchiveIndex archive) {
    try (DuplicateFilter repeats = new DuplicateFilter(staging)) {
      correctTerms(archive, repeats);
      reconcile(archive, repeats);
    }
  }

  private void correctTerms(ArchiveIndex archive, DuplicateFilter repeats) {
    List<FlatEvent> terms = staging.fleetEvents();
    Corrections.Outcome outcome = Corrections.check(terms, archive, staging.mode());
    Set<FlatEvent> given = new HashSet<>(terms);
    Set<FlatEvent> kept = new HashSet<>(outcome.events());
    given.stream().filter(event -> !kept.contains(event)).forEach(repeats::addStored);
    outcome.events().stream()
        .filter(event -> !given.contains(event))
        .forEach(staging.context()::add);
    terms.clear();
    terms.addAll(outcome.events());
    outcome.notes().forEach(staging::note);
  }

  private void reconcile(ArchiveIndex archive, DuplicateFilter repeats) {
    staging.mustExist().forEach(archive::require);
    Set<String> names = staging.drafts().keySet();
    Map<String, List<RunFact>> facts = new HashMap<>();
    archive.eachFact(
        names,
        fact -> {
          if (fact instanceof Verdict) {
            repeats.addStored(fact);
          } else {
            facts.computeIfAbsent(fact.run(), unused -> new ArrayList<>()).add(fact);
          }
        });
    Set<String> withRequests = archive.withRequests(names);
    recallContent(withRequests);
    List<Contract> contracts = new ArrayList<>();
    for (RunDraft draft : staging.drafts().values()) {
      String run = draft.name();
      List<RunFact> stored = facts.getOrDefault(run, List.of());
      boolean hasRequests = withRequests.contains(run);
      if (stored.isEmpty() && !hasRequests && !draft.hasLoad() && draft.declared().isEmpty()) {
        staging.note(
            "there is no run %s yet; what names it is stored, and counts once the run is imported"
                .formatted(Words.quote(run)));
      }
      RequestLedger requests = hasRequests ? archive.ledger(run) : new RequestLedger();
      Reimport reimport = new Reimport(draft, stored, requests);
      if (reimport.replacesStored(staging.replaces())) {
        stored = reimport.stage(staging);
        requests = new RequestLedger();
      }
      if (fromFiles && draft.hasLoad()) {
        contracts.add(draft.contract().overlaidBy(ContractHistory.among(stored).current()));
      }
      new Reconciler(draft, stored, requests, staging).stage();
      stored.forEach(repeats::addStored);
      if (requests.size() > 0) {
        repeats.addStored(run, requests);
      }
    }
    List<String> replaced = Deletion.subjects(staging.deletions(), Deletion.Scope.IMPORT);
    if (!replaced.isEmpty()) {
      staging.note(
          "this import replaces what was stored of %s; amendments, verdicts and readings stay"
              .formatted(Words.some(replaced)));
    }
    staging.rereads().forEach(log -> log.stage(staging, archive));
    MeterNames.stage(staging, archive);
    hadCalls = staging.context().hasCalls();
    hadEvents = !staging.context().counts().isEmpty();
    repeats.addStored(archive);
    staging.holds().apply(staging);
    repeats.dropFromImport();
    // One event of its own has a run settled again, as its repeated file would have.
    for (String run : facts.isEmpty() ? Set.<String>of() : archive.outdated(facts.keySet())) {
      if (!replaced.contains(run)) {
        RunEnd.among(requireNonNull(facts.get(run))).ifPresent(staging.context()::add);
      }
    }
    Identities.missing(contracts).ifPresent(staging::note);
  }

  /** Only requests that have stored ones to be compared with need more than their ids in memory. */
  private void recallContent(Set<String> runs) {
    if (runs.stream().anyMatch(run -> staging.draft(run).requests().size() > 0)) {
      runs.forEach(run -> staging.draft(run).restartLedger());
      staging
          .load()
          .eachEvent(
              event -> {
                if (event instanceof Request request && runs.contains(request.run())) {
                  staging.draft(request.run()).requests().add(request);
                }
              });
    }
  }

  /** Whether it had readings or events of no run before those that are stored were taken out. */
  public boolean hadEvents() {
    return hadEvents;
  }

  /** The same for production calls, or spans of them. */
  public boolean hadCalls() {
    return hadCalls;
  }

  /** What the events replace. */
  public List<Deletion> deletions() {
    return List.copyOf(staging.deletions());
  }

  public StagedMessages context() {
    return staging.context();
  }

  public StagedMessages load() {
    return staging.load();
  }

  /** The runs that the events name, in the order read. */
  public List<String> runs() {
    return List.copyOf(staging.drafts().keySet());
  }

  /** Whether reconciling it reads more than its runs: the fleet's records, or hosts' meters. */
  public boolean readsFleet() {
    return !staging.fleetEvents().isEmpty()
        || !staging.unnamedMeters().isEmpty()
        || !staging.rereads().isEmpty();
  }

  /**
   * The usage and the fleet's terms among the events, of which some must not overlap stored ones.
   */
  public List<FlatEvent> fleetEvents() {
    return List.copyOf(staging.fleetEvents());
  }

  /** What the user should know: rejected lines, skipped files, ignored columns. */
  public List<String> notes() {
    return List.copyOf(staging.notes());
  }

  @Override
  public void close() throws IOException {
    staging.close();
  }
}
