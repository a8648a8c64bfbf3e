package dev.joulebook.server.maintenance;

import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;

/** The tasks that clients have handed to serve, which the controller's thread does in turn. */
public final class MaintenanceQueue implements AutoCloseable {
  private record Submitted(
      MaintenanceTask task, CompletableFuture<MaintenanceTask.Outcome> outcome) {}

  private final Queue<Submitted> waiting = new ConcurrentLinkedQueue<>();
  private boolean closed;

  /** The result is cancelled if serve stops first. */
  public synchronized Future<MaintenanceTask.Outcome> submit(MaintenanceTask task) {
    Submitted submitted = new Submitted(task, new CompletableFuture<>());
    waiting.add(submitted);
    if (closed) {
      close();
    }
    return submitted.outcome();
  }

  @Override
  public synchronized void close() {
    closed = true;
    waiting.forEach(submitted -> submitted.outcome().cancel(false));
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** A task's failure goes to its client. */
  void performNext(Maintenance maintenance) throws InterruptedException {
    Submitted next = waiting.element();
    try {
      next.outcome().complete(maintenance.perform(next.task()));
    } catch (IOException | RuntimeException failure) {
      next.outcome().completeExceptionally(failure);
    }
    waiting.remove();
  }
}
