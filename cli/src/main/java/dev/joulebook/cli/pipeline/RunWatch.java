package dev.joulebook.cli.pipeline;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fields;
import dev.joulebook.model.live.Signal;
import dev.joulebook.model.result.RunState;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Catalog;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.OrderBook;
import dev.joulebook.warehouse.StoredRuns;
import dev.joulebook.warehouse.TableFile;
import dev.joulebook.warehouse.Touched;
import dev.joulebook.warehouse.WarehouseWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** The controller's part in serve: settles each run when it completes, changes or falls silent. */
final class RunWatch {
  private final WarehouseWriter writer;
  private final Database database;
  private final Controller controller;
  private final FleetWatch fleet;
  private final long silenceNanos;

  /**
   * Unfinished runs, by when a request of theirs last came. A run leaves when complete or silent.
   */
  private final Map<String, Long> heardAt = new ConcurrentHashMap<>();

  private final Map<String, Signal.Hardware> hardware = new ConcurrentHashMap<>();
  private volatile long rejects;

  RunWatch(
      WarehouseWriter writer,
      Database database,
      Controller controller,
      FleetWatch fleet,
      Duration silence) {
    this.fleet = fleet;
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
                heardAt.put(run, System.nanoTime());
              }
            });
    noteHardware(new OrderBook(heardAt.keySet(), database), heardAt.keySet());
    countRejects();
  }

  int unfinished() {
    return heardAt.size();
  }

  long rejects() {
    return rejects;
  }

  List<Signal.Hardware> underWay() {
    return List.copyOf(hardware.values());
  }

  /**
   * {@code flowing} is false while events may be held up, when silence says nothing about a run.
   */
  void step(boolean flowing) throws IOException, InterruptedException {
    List<TableFile> rejected = writer.catalog().files(Table.REJECTS);
    writer.adopt();
    Catalog catalog = writer.catalog();
    database.use(catalog);
    if (!catalog.files(Table.REJECTS).equals(rejected)) {
      countRejects();
    }
    long now = System.nanoTime();
    if (!flowing) {
      heardAt.replaceAll((run, then) -> now);
    }
    Set<String> silent = new TreeSet<>(heardAt.keySet());
    silent.removeIf(run -> now - requireNonNull(heardAt.get(run)) < silenceNanos);
    if (catalog.unsettled().isEmpty() && silent.isEmpty()) {
      return;
    }
    Touched touched = Touched.by(catalog.unsettled(), database);
    silent.removeAll(touched.byRequests());
    Set<String> runs = new TreeSet<>(touched.all());
    runs.addAll(silent);
    List<String> settled = runs.isEmpty() ? List.of() : settleDue(runs, touched, silent, now);
    fleet.note(controller.markSettled(catalog.unsettled(), settled));
  }

  void recompute() throws IOException, InterruptedException {
    step(true);
    fleet.finish();
    controller.settleAll(run -> !heardAt.containsKey(run));
  }

  private List<String> settleDue(Set<String> runs, Touched touched, Set<String> silent, long now)
      throws IOException, InterruptedException {
    OrderBook book = new OrderBook(runs, database);
    List<String> due = new ArrayList<>();
    for (String run : runs) {
      RunState state = book.newest(run).map(StoredRuns.Newest::state).orElse(null);
      if (book.isRun(run) && (state == null || touched.byRequests().contains(run))) {
        heardAt.put(run, now);
      }
      boolean waiting = heardAt.containsKey(run) && !silent.contains(run);
      // A run that is still going is settled only to show it, and its contract, in the runs view.
      boolean amended = touched.byFacts().contains(run) || touched.byPower().contains(run);
      if (!waiting
          || state == null
          || state == RunState.COMPLETE
          || amended
          || book.mayBeComplete(run)) {
        due.add(run);
      }
    }
    controller.settle(
        book,
        due,
        run ->
            silent.contains(run)
                || !heardAt.containsKey(run)
                || isIdleIncomplete(run, book, touched));
    heardAt.keySet().removeAll(silent);
    if (!due.isEmpty()) {
      Map<String, StoredRuns.Newest> newest = new StoredRuns(database).newest();
      due.stream()
          .filter(run -> newest.containsKey(run) && newest.get(run).state() == RunState.COMPLETE)
          .forEach(heardAt::remove);
    }
    noteHardware(book, runs);
    return due;
  }

  /**
   * An amendment to a run that is already published as incomplete need not wait for more silence.
   */
  private static boolean isIdleIncomplete(String run, OrderBook book, Touched touched) {
    return !touched.byRequests().contains(run)
        && !book.mayBeComplete(run)
        && book.newest(run).filter(newest -> newest.state() == RunState.INCOMPLETE).isPresent();
  }

  private void noteHardware(OrderBook book, Collection<String> runs) {
    runs.forEach(run -> hardware.put(run, Signal.Hardware.of(run, book.contract(run))));
    hardware.keySet().retainAll(heardAt.keySet());
  }

  private void countRejects() {
    Fields row = database.query("SELECT count(*) AS n FROM rejects").named().get(0);
    rejects = row.required("n", row::total);
  }
}
