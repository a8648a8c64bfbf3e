package dev.joulebook.ingest.bench;

import dev.joulebook.ingest.load.Loop;
import dev.joulebook.model.Times;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Notices when the client, not the server, limits a run: its timers fire late, or its thread is
 * full.
 */
final class ClientLoadMonitor {
  private static final long TICK = 10 * Times.MILLISECOND;
  private static final long LATE = 20 * Times.MILLISECOND;
  private static final double MOST_TIME_LATE = 0.02;
  private static final double MOST_BUSY = 0.85;

  private final Loop loop;
  private final LongSupplier threadCpuNanos;
  private final long start;
  private final long startCpu;
  private Runnable callOff = () -> {};
  private long lateNanos;
  private long worstNanos;

  /** Make it and stop it on the loop's thread. */
  ClientLoadMonitor(Loop loop, LongSupplier threadCpuNanos) {
    this.loop = loop;
    this.threadCpuNanos = threadCpuNanos;
    start = loop.now();
    startCpu = threadCpuNanos.getAsLong();
    tickAt(start + TICK);
  }

  static LongSupplier realCpu() {
    return ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime;
  }

  /** The message of the flag, if one is due. */
  Optional<String> stop() {
    callOff.run();
    double elapsed = (double) Math.max(loop.now() - start, Times.SECOND);
    double busy = (threadCpuNanos.getAsLong() - startCpu) / elapsed;
    if (lateNanos / elapsed <= MOST_TIME_LATE && busy <= MOST_BUSY) {
      return Optional.empty();
    }
    return Optional.of(
        "The load generator was behind its own schedule for %d%% of the run (at worst by %d ms) and its thread was %d%% busy, so these figures describe it as much as the server; lower the load, or run it on an idle machine."
            .formatted(
                Math.round(100 * lateNanos / elapsed),
                worstNanos / Times.MILLISECOND,
                Math.round(100 * busy)));
  }

  private void tickAt(long due) {
    callOff =
        loop.at(
            due,
            () -> {
              long late = loop.now() - due;
              lateNanos += late > LATE ? late : 0;
              worstNanos = Math.max(worstNanos, late);
              tickAt(loop.now() + TICK);
            });
  }
}
