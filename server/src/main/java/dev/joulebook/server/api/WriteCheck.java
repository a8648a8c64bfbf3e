package dev.joulebook.server.api;

import static java.util.Objects.requireNonNull;

import dev.joulebook.ingest.importing.corrections.Corrections;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.result.RunState;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.billing.Overlaps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Refuses events that contradict what the server holds, as those of a second runner under the same
 * run name do. It holds what is archived, and what it has accepted since it last waited for that.
 */
final class WriteCheck {
  /** Of facts and names; beyond this it waits for the archive, and forgets them. */
  private static final int MOST_REMEMBERED = 20_000;

  private record Accepted(Set<RunFact> facts, long write) {}

  private final RunningPipeline pipeline;

  /** By the names of {@link Reservations}. */
  private final Map<String, Accepted> unarchived = new HashMap<>();

  private long writes;
  private int remembered;

  /** What an earlier serve accepted may still be in Kafka. */
  private volatile boolean caughtUp;

  WriteCheck(RunningPipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** The name under which an event is checked; null for one that cannot contradict another. */
  static @Nullable String nameOf(Event event) {
    if (event instanceof Request request) {
      return Reservations.ofRun(request.run());
    } else if (event instanceof RunFact fact && describesRun(fact)) {
      return Reservations.ofRun(fact.run());
    }
    return Corrections.covers(event) ? Reservations.FLEET : null;
  }

  /** Returns once queries see all that was accepted under these names. */
  void awaitVisible(Set<String> names) throws IOException, InterruptedException {
    long upTo;
    synchronized (this) {
      if (caughtUp
          && remembered < MOST_REMEMBERED
          && names.stream().noneMatch(unarchived::containsKey)) {
        return;
      }
      upTo = writes;
    }
    pipeline.awaitArchived();
    synchronized (this) {
      unarchived.values().removeIf(accepted -> accepted.write() <= upTo);
      remembered =
          unarchived.values().stream().mapToInt(accepted -> 1 + accepted.facts().size()).sum();
      caughtUp = true;
    }
  }

  /** Call it once Kafka may have the events, under these names and their own. */
  synchronized void remember(Set<String> names, List<Event> events) {
    writes++;
    names.forEach(this::touch);
    for (Event event : events) {
      String name = nameOf(event);
      if (name != null && !(event instanceof Request && names.contains(name))) {
        Accepted accepted = touch(name);
        remembered += event instanceof RunFact fact && accepted.facts().add(fact) ? 1 : 0;
      }
    }
  }

  /** The events are by their {@link #nameOf names}. A contradiction is thrown as 409. */
  void check(Map<String, List<Event>> events) throws IOException, InterruptedException {
    awaitVisible(Set.of());
    // Only the archive can tell of requests and the fleet's terms, or that a run has been deleted.
    if (events.containsKey(Reservations.FLEET) || conflict(events, false).isPresent()) {
      awaitVisible(events.keySet());
      Optional<String> conflict = conflict(events, true);
      if (conflict.isPresent()) {
        throw new ApiException(409, conflict.get() + "; nothing of this request was stored");
      }
    }
  }

  private Accepted touch(String name) {
    Accepted before = unarchived.get(name);
    Accepted now = new Accepted(before == null ? new HashSet<>() : before.facts(), writes);
    remembered += unarchived.put(name, now) == null ? 1 : 0;
    return now;
  }

  /** Unless {@code certain}, it only says that the requests must be compared too. */
  private Optional<String> conflict(Map<String, List<Event>> events, boolean certain) {
    Map<String, List<Event>> byRun = new TreeMap<>();
    Map<String, List<RunFact>> recent = new HashMap<>();
    events.forEach(
        (name, own) -> {
          if (!name.equals(Reservations.FLEET)) {
            String run = requireNonNull(Deletion.subjectOf(own.get(0)));
            byRun.put(run, own);
            recent.put(run, recentFacts(name));
          }
        });
    return pipeline.read(
        database -> {
          StoredRuns stored = new StoredRuns(database);
          Map<String, List<RunFact>> archived = stored.facts(byRun.keySet());
          Map<String, StoredRuns.Newest> results = stored.newest(byRun.keySet());
          for (String run : byRun.keySet()) {
            List<RunFact> held = new ArrayList<>(archived.getOrDefault(run, List.of()));
            held.addAll(recent.getOrDefault(run, List.of()));
            RunConflicts conflicts = new RunConflicts(run, held, requireNonNull(byRun.get(run)));
            StoredRuns.Newest result = results.get(run);
            Optional<String> found = conflicts.ofFacts();
            if (found.isEmpty()
                && conflicts.mayBeAnotherRun(
                    result != null && result.state() == RunState.COMPLETE)) {
              found = certain ? conflicts.ofRequests(stored.ledger(run)) : Optional.of(run);
            }
            if (found.isPresent()) {
              return found;
            }
          }
          return contradiction(events.getOrDefault(Reservations.FLEET, List.of()), database);
        });
  }

  private static Optional<String> contradiction(List<Event> events, Database database) {
    try {
      List<FlatEvent> terms = Event.only(FlatEvent.class, events);
      Corrections.requireAsGiven(terms, new StoredRuns(database));
      List<String> unused = Overlaps.check(terms, database);
      return Optional.empty();
    } catch (BadInputException refused) {
      return Optional.of(refused.reason());
    }
  }

  private synchronized List<RunFact> recentFacts(String name) {
    Accepted accepted = unarchived.get(name);
    return accepted == null ? List.of() : List.copyOf(accepted.facts());
  }

  private static boolean describesRun(RunFact fact) {
    return fact instanceof RunDeclaration || fact instanceof RunEnd || fact instanceof Totals;
  }
}
