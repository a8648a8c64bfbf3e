package dev.joulebook.server.maintenance;

import dev.joulebook.model.Times;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.iceberg.IcebergExport;
import dev.joulebook.warehouse.iceberg.IcebergTarget;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Exports to Iceberg again and again, on a thread and a DuckDB of its own. It only reads the
 * warehouse, so settling never waits for it. A failure is logged, and tried again at the next turn.
 */
public final class IcebergSync implements Closeable {
  private static final Logger LOG = System.getLogger(IcebergSync.class.getName());

  private final Warehouse warehouse;
  private final IcebergTarget target;
  private final IcebergExport export;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "export to Iceberg"));
  private String lastOutcome = "";

  public IcebergSync(Warehouse warehouse, IcebergTarget target, Duration pause) {
    this.warehouse = warehouse;
    this.target = target;
    export = new IcebergExport(warehouse, target, Map.of("threads", "1", "memory_limit", "2GB"));
    long pauseMs = pause.toMillis();
    // The first one lets serve start undisturbed.
    Future<?> unused =
        timer.scheduleWithFixedDelay(
            this::exportOnce, Math.min(pauseMs, 10_000), pauseMs, TimeUnit.MILLISECONDS);
  }

  private void exportOnce() {
    try {
      if (warehouse.exists()) {
        export.run(
            Instant.now(), change -> LOG.log(Level.DEBUG, "Iceberg table " + change.describe()));
        report(Level.INFO, "the Iceberg tables in " + target + " are current");
      }
    } catch (IOException | RuntimeException | LinkageError failure) {
      report(
          Level.WARNING,
          "the Iceberg export failed, and will be tried again: "
              + FailureMessages.describe(failure));
      LOG.log(Level.DEBUG, "the Iceberg export's failure", failure);
    }
  }

  /** Only when it is news. */
  private void report(Level level, String outcome) {
    if (!timer.isShutdown() && !outcome.equals(lastOutcome)) {
      LOG.log(level, outcome);
    }
    lastOutcome = outcome;
  }

  @Override
  public void close() {
    boolean interrupted = false;
    while (!timer.isTerminated()) {
      timer.shutdownNow();
      export.cancel();
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(20 * Times.MILLISECOND);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
