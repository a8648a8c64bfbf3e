package dev.joulebook.warehouse.session;

import dev.joulebook.model.Times;
import dev.joulebook.warehouse.query.RunningStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;

/**
 * Computes the kept views again as soon as their files change, so that the next reader seldom waits
 * for that.
 */
final class ViewKeeper implements AutoCloseable {
  private static final long LOOK_MS = 100;

  /**
   * In the long run it works one part in this many of the time, since the pipeline needs the same
   * cores.
   */
  private static final int SHARE = 3;

  /**
   * It may work this long beyond its share, so that one dear view does not put off the next
   * result's.
   */
  private static final long BURST_NANOS = 5 * Times.SECOND;

  private final SharedViews views;

  private final Connection connection;
  private final Thread thread = new Thread(this::run, "keep views");
  private final RunningStatement running;

  /** Takes the connection over. */
  ViewKeeper(SharedViews views, Connection connection) {
    this.views = views;

    this.connection = connection;
    running = new RunningStatement(connection);
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      while (thread.isAlive()) {
        thread.interrupt();
        running.cancel();
        LockSupport.parkNanos(10 * Times.MILLISECOND);
      }
    }
  }

  private void run() {
    try {
      long paidUpAt = System.nanoTime();
      while (true) {
        long start = System.nanoTime();
        catchUp();
        long now = System.nanoTime();
        paidUpAt = Math.max(paidUpAt, start) + SHARE * (now - start);
        Thread.sleep(Math.max(LOOK_MS, (paidUpAt - now - SHARE * BURST_NANOS) / Times.MILLISECOND));
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  /** Bounded, because results may come faster than their views can be computed. */
  private void catchUp() throws InterruptedException {
    for (int i = 0; i < SharedViews.KEPT.size() && views.computeAhead(running::execute); i++) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }
}
