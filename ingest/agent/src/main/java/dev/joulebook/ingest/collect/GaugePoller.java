package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.meters.ServerMetrics;
import dev.joulebook.model.event.Gauge;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Reads one server's gauges on a thread of its own. */
public final class GaugePoller {
  private GaugePoller() {}

  /** Interrupt the thread to stop it. {@code clock} gives Unix nanoseconds. */
  public static Thread start(
      ServerMetrics server,
      Duration interval,
      LongSupplier clock,
      Consumer<? super Gauge> gauges,
      Consumer<String> notes) {
    // A server that is stopped after its last point is no problem to report.
    Consumer<String> whileRunning =
        note -> {
          if (!Thread.currentThread().isInterrupted()) {
            notes.accept(note);
          }
        };
    Thread thread =
        new Thread(
            () -> {
              try {
                while (true) {
                  List<Gauge> read = server.read(clock, whileRunning);
                  if (Thread.interrupted()) {
                    return;
                  }
                  read.forEach(gauges);
                  TimeUnit.NANOSECONDS.sleep(interval.toNanos());
                }
              } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
              }
            },
            server.label());
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
