package dev.joulebook.server.settlement;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.planning.AffectedRuns;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The runs that wait for the controller's attention, and the files that count as settled once they
 * have had it. It hands them out a batch at a time, so that a flood of names holds up no other run.
 */
final class RunBacklog {
  /** Why a run is due for a look. */
  enum Reason {
    REQUESTS,
    FACTS,
    POWER,
    SILENCE
  }

  /** A run that was being watched already counts for this many events more. */
  private static final long KNOWN_RUN_EVENTS = 1000;

  /**
   * Files that came together. They wait for some runs to get a turn, and for the started ones to
   * end.
   */
  private record Arrival(List<TableFile> files, Set<String> runs, Set<String> started) {
    Arrival(List<TableFile> files, Set<String> runs) {
      this(files, new HashSet<>(runs), new HashSet<>());
    }
  }

  private static final class Entry {
    final Set<Reason> reasons = EnumSet.noneOf(Reason.class);
    long events;
    int smallestCrowd = Integer.MAX_VALUE;
  }

  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final List<Arrival> arrivals = new ArrayList<>();

  /** The runs that are being settled in the background, each with why. */
  private final Map<String, Set<Reason>> started = new HashMap<>();

  /** Those, and the large runs behind them, get no turn until the background is free. */
  private final Set<String> postponed = new HashSet<>();

  /** {@code known} tells the runs of which more was awaited. */
  void add(Collection<TableFile> files, AffectedRuns touched, Predicate<String> known) {
    add(touched.byRequests(), Reason.REQUESTS);
    add(touched.byFacts(), Reason.FACTS);
    add(touched.byPower(), Reason.POWER);
    touched
        .events()
        .forEach(
            (run, events) ->
                requireNonNull(entries.get(run)).events +=
                    events + (known.test(run) ? KNOWN_RUN_EVENTS : 0));
    // Apart, so that readings reach the fleet's hours while a flood of runs still waits.
    Map<Boolean, List<TableFile>> power =
        files.stream()
            .collect(Collectors.partitioningBy(file -> !Table.OF_RUNS.contains(file.table())));
    arrivals.add(new Arrival(requireNonNull(power.get(true)), touched.byPower()));
    arrivals.add(new Arrival(requireNonNull(power.get(false)), touched.events().keySet()));
  }

  void add(Set<String> runs, Reason reason) {
    for (String run : runs) {
      Entry entry = entries.computeIfAbsent(run, unused -> new Entry());
      entry.reasons.add(reason);
      entry.smallestCrowd = Math.min(entry.smallestCrowd, runs.size());
    }
  }

  /**
   * At most this many runs. Half are those that came in the least company, and the rest those with
   * the most events, which finds a real run among the names of a flood.
   */
  Map<String, Set<Reason>> next(int most) {
    Map<String, Set<Reason>> batch = new TreeMap<>();
    take(Comparator.comparingInt(entry -> entry.smallestCrowd), most / 2, batch);
    take(Comparator.comparingLong(entry -> -entry.events), most - batch.size(), batch);
    return batch;
  }

  private void take(Comparator<Entry> order, int count, Map<String, Set<Reason>> batch) {
    entries.entrySet().stream()
        .filter(each -> !batch.containsKey(each.getKey()) && !postponed.contains(each.getKey()))
        .sorted(Map.Entry.comparingByValue(order))
        .limit(count)
        .toList()
        .forEach(each -> batch.put(each.getKey(), each.getValue().reasons));
  }

  /** The files that wait for no other runs than these. */
  List<TableFile> filesCompletedBy(Set<String> runs) {
    return arrivals.stream()
        .filter(arrival -> runs.containsAll(arrival.runs()) && arrival.started().isEmpty())
        .flatMap(arrival -> arrival.files().stream())
        .toList();
  }

  /** Call it once these runs, and the files that they complete, are recorded as settled. */
  void remove(Set<String> runs) {
    runs.forEach(entries::remove);
    arrivals.forEach(arrival -> runs.forEach(arrival.runs()::remove));
    arrivals.removeIf(arrival -> arrival.runs().isEmpty() && arrival.started().isEmpty());
  }

  /** What comes for these runs from now on needs another turn. */
  void start(Set<String> runs) {
    for (String run : runs) {
      started.put(run, requireNonNull(entries.remove(run)).reasons);
      arrivals.stream()
          .filter(arrival -> arrival.runs().remove(run))
          .forEach(arrival -> arrival.started().add(run));
    }
    postpone(runs);
  }

  void postpone(Set<String> runs) {
    postponed.addAll(runs);
  }

  /** The started runs have ended. If they were not settled, they wait again. */
  void end(boolean settled) {
    for (Arrival arrival : arrivals) {
      if (!settled) {
        arrival.runs().addAll(arrival.started());
      }
      arrival.started().clear();
    }
    if (!settled) {
      started.forEach((run, reasons) -> reasons.forEach(reason -> add(Set.of(run), reason)));
    }
    started.clear();
    postponed.clear();
  }

  /** Whether some run can have its turn now, or some file waits for none. */
  boolean hasWork() {
    return !postponed.containsAll(entries.keySet())
        || arrivals.stream()
            .anyMatch(arrival -> arrival.runs().isEmpty() && arrival.started().isEmpty());
  }

  boolean isEmpty() {
    return entries.isEmpty() && arrivals.isEmpty() && started.isEmpty();
  }

  Set<String> runs() {
    Set<String> runs = new HashSet<>(entries.keySet());
    runs.addAll(started.keySet());
    return runs;
  }

  /** The files that wait for large runs alone. */
  Set<TableFile> filesOfPostponed() {
    return arrivals.stream()
        .filter(arrival -> postponed.containsAll(arrival.runs()))
        .flatMap(arrival -> arrival.files().stream())
        .collect(Collectors.toSet());
  }

  Set<TableFile> files() {
    return arrivals.stream()
        .flatMap(arrival -> arrival.files().stream())
        .collect(Collectors.toSet());
  }
}
