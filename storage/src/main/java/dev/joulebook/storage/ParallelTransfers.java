package dev.joulebook.storage;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs a few requests at a time, since each spends most of its time waiting for the store. */
public final class ParallelTransfers {
  private static final int THREADS = 8;

  /** The requests for one file. */
  @FunctionalInterface
  public interface Transfer<T> {
    void run(T file) throws IOException;
  }

  private ParallelTransfers() {}

  /** Throws the first failure, and starts no more after it. */
  public static <T> void forEach(Collection<T> files, Transfer<T> transfer) throws IOException {
    if (files.isEmpty()) {
      return;
    }
    ExecutorService threads = Executors.newFixedThreadPool(Math.min(THREADS, files.size()));
    try {
      List<Future<?>> started = new ArrayList<>();
      for (T file : files) {
        started.add(
            threads.submit(
                () -> {
                  transfer.run(file);
                  return true;
                }));
      }
      for (Future<?> each : started) {
        each.get();
      }
    } catch (ExecutionException failure) {
      if (failure.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw failure.getCause() instanceof IOException cause
          ? cause
          : new IOException(failure.getCause());
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("stopped while waiting for the store");
    } finally {
      threads.shutdownNow();
    }
  }
}
