package dev.joulebook.server.settlement;

import dev.joulebook.server.runtime.FailureMessages;
import java.util.Optional;

import java.util.concurrent.atomic.AtomicLong;
import dev.joulebook.server.runtime.BackgroundExecutor;
import java.util.function.BooleanSupplier;
import java.io.Closeable;
import java.util.concurrent.Future;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.model.table.Table;
import dev.joulebook.model.Times;
import dev.joulebook.warehouse.storage.WarehouseWriter;

/**
 * Keeps production traffic settled in serve, in rounds beside the controller. Calls come every
 * second, and each round reads the open minute again, so it rests between rounds.
 */
public final class TrafficWatch implements Closeable {
  private static final long RETRY_NANOS = 10 * Times.SECOND;

  /** A round may take one part in this many of the time, unless the figures would then be too old. */
  private static final int REST_FACTOR = 8;
  private static final long LONGEST_PERIOD_NANOS = 50 * Times.SECOND;

  /** Half the time for which replaced files are kept. */
  private static final long LONG_ROUND_NANOS = 300 * Times.SECOND;

  private final WarehouseWriter writer;
  private final Controller controller;
  private final ServerClock clock;
  private final BackgroundExecutor background = new BackgroundExecutor();
  private final AtomicLong requested = new AtomicLong();
  private volatile long served;
  private volatile @Nullable String problem;
  private @Nullable Future<?> running;
  private long serving;
  private long startedAt;
  private long nextRound;
  private long nextTry;

  public TrafficWatch(WarehouseWriter writer, Controller controller, ServerClock clock) {
    this.writer = writer;
    this.controller = controller;
    this.clock = clock;
    nextRound = clock.nanoTime();
    nextTry = nextRound;
  }

  /** For any thread. Asks for a round at once, and gives the test of whether it has ended. */
  public BooleanSupplier request() {
    long ticket = requested.incrementAndGet();
    return () -> served >= ticket;
  }

  /** Whether a round may still read files that were replaced long ago. */
  public boolean isInLongRound() {
    return running != null && clock.nanoTime() - startedAt > LONG_ROUND_NANOS;
  }

  /** Why the last try failed, until one succeeds. For any thread. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Call it on the controller's thread. */
  public void step() throws InterruptedException {
    if (running != null && running.isDone()) {
      finish();
    }
    long now = clock.nanoTime();
    long asked = requested.get();
    if (running != null || now - nextTry < 0 || (now - nextRound < 0 && asked == served)) {
      return;
    }
    if (writer.catalog().unsettled(Table.OF_TRAFFIC).isEmpty()) {
      served = asked;
      problem = null;
      return;
    }
    serving = asked;
    startedAt = now;
    running = background.start(writer.warehouse(), database -> controller.settleTraffic(database, true));
  }

  /** Settles, on this thread, all that waits. */
  public void settleNow() throws IOException, InterruptedException {
    finish();
    controller.settleTraffic();
  }

  /** Waits for the round under way, if there is one. */
  public void finish() throws InterruptedException {
    Future<?> round = running;
    if (round == null) {
      return;
    }
    running = null;
    try {
      BackgroundExecutor.await(round, "cannot settle the services' calls");
    } catch (RuntimeException failure) {
      nextTry = clock.nanoTime() + RETRY_NANOS;
      problem = FailureMessages.describe(failure);
      throw failure;
    }
    served = serving;
    problem = null;
    nextRound = startedAt + Math.min(LONGEST_PERIOD_NANOS, REST_FACTOR * (clock.nanoTime() - startedAt));
  }

  @Override
  public void close() {
    background.close();
  }
}
