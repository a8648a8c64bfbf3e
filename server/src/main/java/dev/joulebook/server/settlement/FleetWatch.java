package dev.joulebook.server.settlement;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.server.runtime.BackgroundExecutor;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.planning.StaleHours;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Keeps host-hours settled in serve. It works beside the controller, because a large fleet's hour
 * takes far longer than a run may wait.
 */
public final class FleetWatch implements Closeable {
  /** Agents touch these hours every second, so they are settled only now and then. */
  public static final long OPEN_NANOS =
      HostHour.NANOS + PowerSample.REACH_NANOS + 60 * Times.SECOND;

  private static final long REFRESH_NANOS = 300 * Times.SECOND;
  private static final long RETRY_NANOS = 10 * Times.SECOND;

  /** Refreshing may take at most one part in this many of the time. */
  private static final int REST_FACTOR = 10;

  private record Batch(
      StaleHours hours,
      long sequence,
      long startedAt,
      List<HourFailure> failures,
      Future<?> done) {}

  private final ServerClock clock;
  private final WarehouseWriter writer;
  private final Controller controller;
  private final BackgroundExecutor background = new BackgroundExecutor();
  private final StaleHours stale = StaleHours.none();
  private volatile @Nullable String problem;
  private @Nullable Batch running;
  private long nextRefresh;
  private long nextBatch;
  private long backfilledAt;

  public FleetWatch(WarehouseWriter writer, Controller controller, ServerClock clock)
      throws IOException {
    this.clock = clock;
    nextRefresh = clock.nanoTime() + REFRESH_NANOS / 10;
    nextBatch = clock.nanoTime();
    backfilledAt = clock.nanoTime();
    this.writer = writer;
    this.controller = controller;
    stale.add(controller.staleAtStart());
  }

  /** Call it once the catalog lists these hours as stale. */
  public void note(StaleHours touched) {
    stale.add(touched);
    if (!touched.hosts().headMap(Times.nanos(clock.now().minus(Duration.ofDays(1)))).isEmpty()) {
      backfilledAt = clock.nanoTime();
    }
  }

  /** Since anything last came for an hour that is over a day old. */
  public long nanosSinceBackfill() {
    return clock.nanoTime() - backfilledAt;
  }

  public boolean isBusy() {
    return running != null;
  }

  /** Why the last try failed, until one succeeds. For any thread. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Call it on the controller's thread. */
  public void step() throws IOException, InterruptedException {
    if (running != null && running.done().isDone()) {
      finish();
    }
    long now = clock.nanoTime();
    if (running != null || now - nextBatch < 0) {
      return;
    }
    boolean refresh = now - nextRefresh >= 0;
    StaleHours due =
        stale.takeBefore(refresh ? Long.MAX_VALUE : Times.nanos(clock.now()) - OPEN_NANOS);
    if (due.isEmpty()) {
      problem = null;
    } else {
      nextRefresh = refresh ? now + REFRESH_NANOS : nextRefresh;
      List<HourFailure> failures = new ArrayList<>();
      running =
          new Batch(
              due,
              writer.catalog().sequence(),
              now,
              failures,
              background.start(
                  writer.warehouse(),
                  database -> failures.addAll(controller.writeHours(due, database, true))));
    }
  }

  /** Settles, on this thread, every stale hour but the open ones. */
  public void settleNow() throws IOException, InterruptedException {
    finish();
    StaleHours due = stale.takeBefore(Times.nanos(clock.now()) - OPEN_NANOS);
    try {
      controller.settleHours(due);
    } catch (IOException | RuntimeException failure) {
      stale.add(due);
      throw failure;
    }
  }

  /** Waits for the batch under way, if there is one, and marks its hours as settled. */
  public void finish() throws IOException, InterruptedException {
    Batch batch = running;
    if (batch == null) {
      return;
    }
    running = null;
    try {
      BackgroundExecutor.await(batch.done(), "cannot settle the fleet's hours");
      writer.markHoursSettled(
          batch.hours(), batch.sequence(), stale.hosts().keySet(), batch.failures());
      problem = null;
      long rested = batch.startedAt() + REST_FACTOR * (clock.nanoTime() - batch.startedAt());
      nextRefresh = rested - nextRefresh > 0 ? rested : nextRefresh;
    } catch (IOException | RuntimeException failure) {
      stale.add(batch.hours());
      nextBatch = clock.nanoTime() + RETRY_NANOS;
      nextRefresh = nextBatch;
      problem = FailureMessages.describe(failure);
      throw failure;
    }
  }

  @Override
  public void close() {
    background.close();
  }
}
