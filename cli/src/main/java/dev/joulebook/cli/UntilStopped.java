package dev.joulebook.cli;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs work that ends when it is interrupted, and lets it tidy up on SIGTERM or Ctrl-C. */
final class UntilStopped {
  private static final long PATIENCE_S = 30;

  /** Work that closes what it opened before it lets the interruption out. */
  @FunctionalInterface
  interface Work {
    void run() throws IOException, InterruptedException;
  }

  private UntilStopped() {}

  static void run(Work work) throws IOException {
    Thread worker = Thread.currentThread();
    CountDownLatch tidied = new CountDownLatch(1);
    Thread hook =
        new Thread(
            () -> {
              worker.interrupt();
              try {
                boolean unused = tidied.await(PATIENCE_S, TimeUnit.SECONDS);
              } catch (InterruptedException again) {
                Thread.currentThread().interrupt();
              }
            });
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      work.run();
    } catch (InterruptedException stopped) {
      // The usual way to end.
    } finally {
      tidied.countDown();
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException shuttingDown) {
        // The hook is what stopped us.
      }
    }
  }
}
