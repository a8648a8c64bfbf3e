package dev.joulebook.server.settlement;

import dev.joulebook.model.table.Table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.joulebook.model.live.Signal;
import dev.joulebook.model.result.RunState;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.server.settlement.RunBacklog.Reason;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.planning.AffectedRuns;
import dev.joulebook.warehouse.planning.SettlementPlanner;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** The controller's part in serve: settles each run when it completes, changes or falls silent. */
public final class RunWatch implements Closeable {
  /** They travel in the live job's graph, which shows far fewer. */
  private static final int MOST_CONTRACTS = 2000;

  /** Commits the event files that have come. */
  @FunctionalInterface
  public interface Intake {
    void commit() throws IOException;
  }

  private final Intake intake;
  private final ServerClock clock;
  private final WarehouseWriter writer;
  private final Database database;
  private final Controller controller;
  private final FleetWatch fleet;
  private final BacklogNotice notice = new BacklogNotice();
  private final long silenceNanos;
  private final RunBacklog backlog = new RunBacklog();
  private final LargeRunLane lane;

  /** The runs in the lane, each with whether enough of its requests had come. */
  private Map<String, Boolean> large = Map.of();

  /** The steps then wait for large runs, so that health reports one that keeps failing. */
  private boolean laneFailed;

  /**
   * Unfinished runs, by when a request of theirs last came. A run leaves when complete or silent.
   */
  private final Map<String, Long> heardAt = new ConcurrentHashMap<>();

  private final Map<String, Signal.Hardware> hardware = new ConcurrentHashMap<>();

  public RunWatch(
      WarehouseWriter writer,
      Intake intake,
      Database database,
      Controller controller,
      FleetWatch fleet,
      Duration silence,
      ServerClock clock) {
    this.clock = clock;
    this.fleet = fleet;
    this.intake = intake;
    this.writer = writer;
    this.database = database;
    this.controller = controller;
    lane = new LargeRunLane(writer, controller);
    silenceNanos = silence.toNanos();
    database.use(writer.catalog());
    // An unfinished run may have been resumed while serve was away.
    new StoredRuns(database)
        .newest()
        .forEach(
            (run, newest) -> {
              if (newest.state() != RunState.COMPLETE) {
                heardAt.put(run, clock.nanoTime());
              }
            });
    List<String> some = heardAt.keySet().stream().limit(MOST_CONTRACTS).toList();
    noteHardware(new SettlementPlanner(some, database), some);
  }

  public BacklogNotice notice() {
    return notice;
  }

  public int unfinished() {
    return heardAt.size();
  }

  public List<Signal.Hardware> hardware() {
    return List.copyOf(hardware.values());
  }

  /** The runs of which more may come, or has come and is not settled yet. */
  public Set<String> underWay() {
    Set<String> runs = new HashSet<>(heardAt.keySet());
    runs.addAll(backlog.runs());
    return runs;
  }

  /** Whether another step can do more at once. */
  public boolean hasWork() {
    return backlog.hasWork();
  }

  public boolean isSettlingLargeRuns() {
    return lane.isBusy();
  }

  public void forget(Collection<String> runs) {
    runs.forEach(heardAt::remove);
    runs.forEach(hardware::remove);
  }

  /**
   * Takes in new files, and settles one batch of runs. {@code flowing} is false while events may be
   * held up, when silence says nothing about a run.
   */
  public void step(boolean flowing) throws IOException, InterruptedException {
    step(flowing, true);
    laneFailed &= !backlog.isEmpty();
  }

  private void step(boolean flowing, boolean useLane) throws IOException, InterruptedException {
    if (lane.hasEnded()) {
      finishLargeRuns();
    }
    intake.commit();
    database.use(writer.catalog());
    long now = clock.nanoTime();
    if (!flowing) {
      heardAt.replaceAll((run, then) -> now);
    }
    Set<TableFile> fresh = writer.catalog().unsettled(Table.SETTLED_FROM);
    fresh.removeAll(backlog.files());
    if (!fresh.isEmpty()) {
      backlog.add(fresh, AffectedRuns.by(fresh, database), heardAt::containsKey);
    }
    Set<String> silent = new HashSet<>(heardAt.keySet());
    silent.removeIf(run -> now - requireNonNull(heardAt.get(run)) < silenceNanos);
    backlog.add(silent, Reason.SILENCE);
    if (backlog.hasWork()) {
      settleDue(backlog.next(Controller.ORDERS_PER_JOB), now, useLane && !laneFailed);
    } else if (!fresh.isEmpty()) {
      notice.post(backlog);
    }
  }

  /** Returns once no run waits. */
  public void catchUp(boolean flowing) throws IOException, InterruptedException {
    finishLargeRuns();
    do {
      step(flowing, false);
    } while (hasWork());
  }

  /** Waits for the large runs under way, if there are any, and commits their results. */
  public void finishLargeRuns() throws IOException, InterruptedException {
    if (!lane.isBusy()) {
      return;
    }
    boolean settled = false;
    try {
      lane.finish();
      database.use(writer.catalog());
      fleet.note(controller.markSettled(List.of(), large.keySet()));
      noteFinished(large);
      settled = true;
    } finally {
      backlog.end(settled);
      laneFailed = !settled;
    }
    complete(Set.of(), List.of());
  }

  @Override
  public void close() {
    lane.close();
  }

  public void recompute() throws IOException, InterruptedException {
    catchUp(true);
    fleet.finish();
    controller.settleAll(run -> !heardAt.containsKey(run));
  }

  private void settleDue(Map<String, Set<Reason>> batch, long now, boolean useLane)
      throws IOException, InterruptedException {
    SettlementPlanner planner = new SettlementPlanner(batch.keySet(), database);
    List<String> due = new ArrayList<>();
    Set<String> silent = new HashSet<>();
    batch.forEach(
        (run, reasons) -> {
          StoredRuns.Newest newest = planner.newest(run).orElse(null);
          if (reasons.contains(Reason.SILENCE) && !reasons.contains(Reason.REQUESTS)) {
            silent.add(run);
          } else if (planner.isRun(run) && (newest == null || reasons.contains(Reason.REQUESTS))) {
            heardAt.put(run, now);
          }
          if (newest != null && newest.setAside() && reasons.equals(Set.of(Reason.POWER))) {
            // Its hosts' readings may come every second, and each try is dear.
            heardAt.putIfAbsent(run, now);
          } else if (silent.contains(run) || isDue(run, reasons, planner)) {
            due.add(run);
          }
        });
    List<RunOrder> orders =
        planner.orders(
            due.stream().filter(planner::isRun).toList(),
            run ->
                silent.contains(run)
                    || !heardAt.containsKey(run)
                    || isIdleIncomplete(run, requireNonNull(batch.get(run)), planner));
    Set<String> deferred =
        deferLarge(
            orders.stream().filter(order -> useLane && LargeRunLane.isLarge(order)).toList(),
            planner);
    due.removeAll(deferred);
    controller.settle(
        orders.stream().filter(each -> !deferred.contains(each.order().run())).toList());
    silent.forEach(heardAt::remove);
    noteFinished(due.stream().collect(toMap(run -> run, planner::mayBeComplete)));
    noteHardware(planner, batch.keySet());
    Set<String> done = new HashSet<>(batch.keySet());
    done.removeAll(deferred);
    complete(done, due);
  }

  /** Starts these in the lane, or has them wait for it. */
  private Set<String> deferLarge(List<RunOrder> orders, SettlementPlanner planner)
      throws IOException {
    Set<String> runs = orders.stream().map(each -> each.order().run()).collect(toSet());
    if (lane.isBusy()) {
      backlog.postpone(runs);
    } else if (!orders.isEmpty()) {
      lane.start(orders);
      backlog.start(runs);
      large = runs.stream().collect(toMap(run -> run, planner::mayBeComplete));
    }
    return runs;
  }

  /** Stops watching those of these newly settled runs of which no more is to come. */
  private void noteFinished(Map<String, Boolean> mayBeComplete) {
    if (mayBeComplete.isEmpty()) {
      return;
    }
    new StoredRuns(database)
        .newest(mayBeComplete.keySet())
        .forEach(
            (run, newest) -> {
              if (newest.state() == RunState.COMPLETE
                  || (newest.setAside() && mayBeComplete.getOrDefault(run, false))) {
                heardAt.remove(run);
                hardware.remove(run);
              }
            });
  }

  /** These runs have had their turn, and {@code settled} are those that may have a new result. */
  private void complete(Set<String> runs, List<String> settled) throws IOException {
    List<TableFile> completed = new ArrayList<>(backlog.filesCompletedBy(runs));
    // A deletion or doctor may have taken one away meanwhile.
    completed.retainAll(writer.catalog().unsettled());
    fleet.note(controller.markSettled(completed, settled));
    backlog.remove(runs);
    notice.post(backlog);
  }

  /** A run that is still going is settled only to show it, and its contract, in the runs view. */
  private boolean isDue(String run, Set<Reason> reasons, SettlementPlanner planner) {
    return !heardAt.containsKey(run)
        || planner.newest(run).filter(newest -> newest.state() != RunState.COMPLETE).isEmpty()
        || !Collections.disjoint(reasons, Set.of(Reason.FACTS, Reason.POWER))
        || planner.mayBeComplete(run);
  }

  /**
   * An amendment to a run that is already published as incomplete need not wait for more silence.
   */
  private static boolean isIdleIncomplete(
      String run, Set<Reason> reasons, SettlementPlanner planner) {
    return !reasons.contains(Reason.REQUESTS)
        && !planner.mayBeComplete(run)
        && planner.newest(run).filter(newest -> newest.state() == RunState.INCOMPLETE).isPresent();
  }

  private void noteHardware(SettlementPlanner planner, Collection<String> runs) {
    for (String run : runs) {
      if (!heardAt.containsKey(run)) {
        hardware.remove(run);
      } else if (hardware.size() < MOST_CONTRACTS || hardware.containsKey(run)) {
        hardware.put(run, Signal.Hardware.of(run, planner.contract(run)));
      }
    }
  }
}
