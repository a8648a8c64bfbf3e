package dev.joulebook.server.settlement;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.live.Signal;
import dev.joulebook.model.result.RunState;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.server.settlement.RunBacklog.Reason;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.planning.AffectedRuns;
import dev.joulebook.warehouse.planning.SettlementPlanner;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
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
public final class RunWatch {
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

  public boolean hasBacklog() {
    return !backlog.isEmpty();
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
    intake.commit();
    database.use(writer.catalog());
    long now = clock.nanoTime();
    if (!flowing) {
      heardAt.replaceAll((run, then) -> now);
    }
    Set<TableFile> fresh = new TreeSet<>(writer.catalog().unsettled());
    fresh.removeAll(backlog.files());
    if (!fresh.isEmpty()) {
      backlog.add(fresh, AffectedRuns.by(fresh, database), heardAt::containsKey);
    }
    Set<String> silent = new HashSet<>(heardAt.keySet());
    silent.removeIf(run -> now - requireNonNull(heardAt.get(run)) < silenceNanos);
    backlog.add(silent, Reason.SILENCE);
    if (backlog.isEmpty()) {
      return;
    }
    Map<String, Set<Reason>> batch = backlog.next(Controller.ORDERS_PER_JOB);
    List<String> settled = batch.isEmpty() ? List.of() : settleDue(batch, now);
    List<TableFile> completed = new ArrayList<>(backlog.filesCompletedBy(batch.keySet()));
    // A deletion or doctor may have taken one away meanwhile.
    completed.retainAll(writer.catalog().unsettled());
    fleet.note(controller.markSettled(completed, settled));
    backlog.remove(batch.keySet());
    notice.post(backlog);
  }

  /** Returns once no run waits. */
  public void catchUp(boolean flowing) throws IOException, InterruptedException {
    do {
      step(flowing);
    } while (hasBacklog());
  }

  public void recompute() throws IOException, InterruptedException {
    catchUp(true);
    fleet.finish();
    controller.settleAll(run -> !heardAt.containsKey(run));
  }

  private List<String> settleDue(Map<String, Set<Reason>> batch, long now)
      throws IOException, InterruptedException {
    SettlementPlanner book = new SettlementPlanner(batch.keySet(), database);
    List<String> due = new ArrayList<>();
    Set<String> silent = new HashSet<>();
    batch.forEach(
        (run, reasons) -> {
          StoredRuns.Newest newest = book.newest(run).orElse(null);
          if (reasons.contains(Reason.SILENCE) && !reasons.contains(Reason.REQUESTS)) {
            silent.add(run);
          } else if (book.isRun(run) && (newest == null || reasons.contains(Reason.REQUESTS))) {
            heardAt.put(run, now);
          }
          if (newest != null && newest.setAside() && reasons.equals(Set.of(Reason.POWER))) {
            // Its hosts' readings may come every second, and each try is dear.
            heardAt.putIfAbsent(run, now);
          } else if (silent.contains(run) || isDue(run, reasons, book)) {
            due.add(run);
          }
        });
    controller.settle(
        book,
        due,
        run ->
            silent.contains(run)
                || !heardAt.containsKey(run)
                || isIdleIncomplete(run, requireNonNull(batch.get(run)), book));
    silent.forEach(heardAt::remove);
    if (!due.isEmpty()) {
      new StoredRuns(database)
          .newest(due)
          .forEach(
              (run, newest) -> {
                if (newest.state() == RunState.COMPLETE
                    || (newest.setAside() && book.mayBeComplete(run))) {
                  heardAt.remove(run);
                }
              });
    }
    noteHardware(book, batch.keySet());
    return due;
  }

  /** A run that is still going is settled only to show it, and its contract, in the runs view. */
  private boolean isDue(String run, Set<Reason> reasons, SettlementPlanner book) {
    return !heardAt.containsKey(run)
        || book.newest(run).filter(newest -> newest.state() != RunState.COMPLETE).isEmpty()
        || !Collections.disjoint(reasons, Set.of(Reason.FACTS, Reason.POWER))
        || book.mayBeComplete(run);
  }

  /**
   * An amendment to a run that is already published as incomplete need not wait for more silence.
   */
  private static boolean isIdleIncomplete(String run, Set<Reason> reasons, SettlementPlanner book) {
    return !reasons.contains(Reason.REQUESTS)
        && !book.mayBeComplete(run)
        && book.newest(run).filter(newest -> newest.state() == RunState.INCOMPLETE).isPresent();
  }

  private void noteHardware(SettlementPlanner book, Collection<String> runs) {
    for (String run : runs) {
      if (!heardAt.containsKey(run)) {
        hardware.remove(run);
      } else if (hardware.size() < MOST_CONTRACTS || hardware.containsKey(run)) {
        hardware.put(run, Signal.Hardware.of(run, book.contract(run)));
      }
    }
  }
}
