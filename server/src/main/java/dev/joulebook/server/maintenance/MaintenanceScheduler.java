package dev.joulebook.server.maintenance;

import dev.joulebook.server.settlement.TrafficWatch;

import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.runtime.BackgroundExecutor;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.server.settlement.FleetWatch;
import dev.joulebook.server.settlement.RunWatch;
import dev.joulebook.warehouse.maintenance.Compaction;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.Retention;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Schedules compaction, retries, deletions and retention, and runs commands' tasks. */
public final class MaintenanceScheduler implements Closeable {
  private static final Logger LOG = System.getLogger(MaintenanceScheduler.class.getName());
  private static final long PLAN_NANOS = 2 * Times.SECOND;
  private static final long SWEEP_NANOS = 60 * Times.SECOND;
  private static final long PRUNE_NANOS = 6 * 3600 * Times.SECOND;
  private static final long RETRY_NANOS = 600 * Times.SECOND;

  /** Retention waits for a backfill to have been quiet this long, but for one period at most. */
  private static final long QUIET_NANOS = 600 * Times.SECOND;

  private record Running(List<TableFile> replaced, Path scratch, Future<?> done) {}

  private final ServerClock clock;
  private final WarehouseWriter writer;
  private final MaintenanceQueue queue;
  private final Maintenance maintenance;
  private final Compactor compactor;
  private final RunWatch runs;
  private final FleetWatch fleet;
  private final TrafficWatch traffic;
  private final Supplier<List<Deletion>> dueDeletions;
  private final BackgroundExecutor merger = new BackgroundExecutor();
  private @Nullable Running running;
  private long nextPlan;
  private long nextSweep;
  private long nextRetry;
  private long nextPrune;

  public MaintenanceScheduler(
      WarehouseWriter writer,
      MaintenanceQueue queue,
      Maintenance maintenance,
      Compactor compactor,
      RunWatch runs,
      FleetWatch fleet,
      TrafficWatch traffic,
      Supplier<List<Deletion>> dueDeletions,
      ServerClock clock) {
    this.clock = clock;
    nextPlan = clock.nanoTime();
    nextSweep = clock.nanoTime();
    nextRetry = clock.nanoTime();
    nextPrune = clock.nanoTime() + 10 * SWEEP_NANOS;
    this.writer = writer;
    this.maintenance = maintenance;
    this.compactor = compactor;
    this.runs = runs;
    this.fleet = fleet;
    this.traffic = traffic;
    this.dueDeletions = dueDeletions;
    this.queue = queue;
  }

  /** Call it on the controller's thread, before anything that a damaged file would make fail. */
  public void serveCommands() throws IOException, InterruptedException {
    if (!queue.isEmpty()) {
      awaitBackgroundWork();
      queue.performNext(maintenance);
    }
  }

  /** Call it on the controller's thread. {@code flowing} says that checkpoints are being taken. */
  public void step(boolean flowing) throws IOException, InterruptedException {
    long now = clock.nanoTime();
    if (running != null && running.done().isDone()) {
      // After a failure, the same merge would fail again at once.
      nextPlan = now + SWEEP_NANOS;
      finishMerge();
      nextPlan = now;
    }
    if (running == null && now - nextPlan >= 0) {
      nextPlan = now + PLAN_NANOS;
      Optional<Compaction> due = Compaction.due(writer.catalog(), clock.today());
      running = due.isPresent() ? start(due.get()) : null;
    }
    // A long job may still read files that were replaced after it was planned.
    if (flowing && now - nextSweep >= 0 && !fleet.isBusy() && !traffic.isInLongRound() && !runs.isSettlingLargeRuns()) {
      nextSweep = now + SWEEP_NANOS;
      writer.deleteSuperseded(clock.now());
    }
    List<Deletion> deletions = flowing ? dueDeletions.get() : List.of();
    if (!deletions.isEmpty()) {
      awaitBackgroundWork();
      maintenance.apply(deletions);
      LOG.log(Level.INFO, "applied " + Words.count(deletions.size(), "deletion"));
    }
    if (now - nextRetry >= 0) {
      nextRetry = now + RETRY_NANOS;
      maintenance.retrySetAside();
    }
    if (flowing
        && now - nextPrune >= (fleet.nanosSinceBackfill() < QUIET_NANOS ? PRUNE_NANOS : 0)) {
      nextPrune = now + PRUNE_NANOS;
      if (new Retention(writer.warehouse()).firstKept(clock.today()).isPresent()) {
        awaitBackgroundWork();
        maintenance.prune().ifPresent(done -> LOG.log(Level.INFO, done));
      }
    }
  }

  @Override
  public void close() {
    merger.close();
  }

  /** Work under way would bring back rows that a task removes. */
  private void awaitBackgroundWork() throws IOException, InterruptedException {
    try {
      finishMerge();
    } finally {
      try {
        runs.finishLargeRuns();
      } finally {
        try {
 fleet.finish();
 } finally {
 traffic.finish();
 }
      }
    }
  }

  private Running start(Compaction merge) throws IOException {
    Path scratch = writer.scratch();
    List<TableFile> replaced = new ArrayList<>();
    Catalog catalog = writer.catalog();
    return new Running(
        replaced,
        scratch,
        merger.start(
            writer.warehouse(),
            own -> {
              own.use(catalog);
              replaced.addAll(compactor.write(merge.planMerge(own), scratch));
            }));
  }

  private void finishMerge() throws IOException, InterruptedException {
    Running merge = running;
    running = null;
    if (merge != null) {
      try {
        BackgroundExecutor.await(merge.done(), "cannot merge small files");
        writer.supersede(merge.replaced(), merge.scratch(), clock.now());
        LOG.log(Level.DEBUG, () -> "merged " + Words.count(merge.replaced().size(), "file"));
      } finally {
        writer.discard(merge.scratch());
      }
    }
  }
}
