package dev.joulebook.server.settlement;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.table.RunOrder;
import dev.joulebook.server.runtime.BackgroundExecutor;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Settles large runs in the background, a batch at a time, so that they hold up no small ones. */
final class LargeRunLane implements Closeable {
  /** Settling this many requests and readings takes about a second. */
  static final long LARGE_ROWS = 100_000;

  private record Batch(Path scratch, Future<?> done) {}

  private final WarehouseWriter writer;
  private final Controller controller;
  private final BackgroundExecutor background = new BackgroundExecutor();
  private @Nullable Batch running;

  LargeRunLane(WarehouseWriter writer, Controller controller) {
    this.writer = writer;
    this.controller = controller;
  }

  static boolean isLarge(RunOrder order) {
    return order.size().requests() + order.size().readings() >= LARGE_ROWS;
  }

  boolean isBusy() {
    return running != null;
  }

  boolean hasEnded() {
    return running != null && running.done().isDone();
  }

  void start(List<RunOrder> orders) throws IOException {
    Path scratch = writer.scratch();
    running =
        new Batch(
            scratch,
            background.start(
                writer.warehouse(), unused -> controller.writeRuns(orders, scratch, true)));
  }

  /**
   * Waits for the batch under way, and commits it. Afterwards the lane is free, even if this fails.
   */
  void finish() throws IOException, InterruptedException {
    Batch batch = requireNonNull(running);
    running = null;
    try {
      BackgroundExecutor.await(batch.done(), "cannot settle a large run");
      writer.commit(batch.scratch());
    } finally {
      writer.discard(batch.scratch());
    }
  }

  @Override
  public void close() {
    background.close();
  }
}
