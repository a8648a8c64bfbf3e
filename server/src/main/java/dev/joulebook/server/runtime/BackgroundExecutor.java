package dev.joulebook.server.runtime;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A thread for work beside the controller, so that it never delays a run's result. */
public final class BackgroundExecutor implements Closeable {
  /** Work with a database of its own. */
  @FunctionalInterface
  public interface Work {
    void run(Database database) throws IOException, InterruptedException;
  }

  private final ExecutorService thread = Executors.newSingleThreadExecutor();

  public Future<?> start(Warehouse warehouse, Work work) {
    return thread.submit(
        () -> {
          try (Database own = new Database(warehouse)) {
            work.run(own);
          }
          return true;
        });
  }

  public static void await(Future<?> work, String failure) throws InterruptedException {
    try {
      work.get();
    } catch (ExecutionException cause) {
      throw new IllegalStateException(failure, cause);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    try {
      boolean unused = thread.awaitTermination(10, TimeUnit.SECONDS);
    } catch (InterruptedException again) {
      Thread.currentThread().interrupt();
    }
  }
}
