package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.PowerSample;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs the agent. Every sample goes to disk within a second, and stays until it is acknowledged.
 */
public final class Collector implements Closeable {
  private static final int BATCH_BYTES = 256 << 10;
  private static final int MOST_WAITING_SAMPLES = 50_000;
  private static final Duration PATIENCE_AT_EXIT = Duration.ofSeconds(5);

  private final DiskBuffer buffer;
  private final Consumer<String> notes;
  private final BlockingQueue<PowerSample> waiting =
      new LinkedBlockingQueue<>(MOST_WAITING_SAMPLES);
  private final List<Thread> pollers = new ArrayList<>();
  private final Thread sender;
  private boolean fullNoted;
  private boolean unwritableNoted;

  /** Starts reading and sending. {@code spool} holds at most {@code spoolBytes}. */
  public Collector(
      List<MeterSource> sources,
      Supplier<KafkaAccess> destination,
      Path spool,
      long spoolBytes,
      Clock clock,
      Consumer<String> notes)
      throws IOException {
    this.notes = notes;
    buffer = DiskBuffer.open(spool, spoolBytes);
    Forwarder forwarder = new Forwarder(buffer, destination, clock, notes);
    sender = start("send", forwarder);
    for (MeterSource source : sources) {
      pollers.add(
          start(
              source.label(),
              new Poller(source, clock, this::take, forwarder::clockSkewMs, notes)));
    }
  }

  /** Moves samples to disk each second, until the time is up. */
  public void runFor(Duration duration) throws InterruptedException {
    long start = System.nanoTime();
    for (long left = duration.toNanos();
        left > 0;
        left = duration.toNanos() - (System.nanoTime() - start)) {
      TimeUnit.NANOSECONDS.sleep(Math.min(left, Times.SECOND));
      store();
    }
  }

  /** Stores the last samples, and gives the broker a moment to take them. */
  @Override
  public void close() throws IOException {
    pollers.forEach(Thread::interrupt);
    try (buffer) {
      store();
      if (!buffer.awaitEmpty(PATIENCE_AT_EXIT)) {
        notes.accept("unsent samples stay in " + buffer.folder() + "; the next collect sends them");
      }
      sender.interrupt();
      sender.join(PATIENCE_AT_EXIT.toMillis());
    } catch (InterruptedException again) {
      Thread.currentThread().interrupt();
    }
  }

  private void take(PowerSample sample) {
    // Full only while the disk hangs; a meter's thread must not hang with it.
    boolean unused = waiting.offer(sample);
  }

  private void store() {
    while (!waiting.isEmpty()) {
      ByteArrayOutputStream lines = new ByteArrayOutputStream();
      while (lines.size() < BATCH_BYTES && !waiting.isEmpty()) {
        EventWriter.append(waiting.remove(), lines);
      }
      try {
        if (buffer.append(lines.toByteArray()) && !fullNoted) {
          fullNoted = true;
          notes.accept(
              "the spool is full, so the oldest samples are being dropped; bring the broker back, or raise --spool-mb");
        }
        unwritableNoted = false;
      } catch (IOException failure) {
        if (!unwritableNoted) {
          notes.accept(
              "cannot write to %s (%s), so samples are being dropped; free some space"
                  .formatted(buffer.folder(), failure.getMessage()));
        }
        unwritableNoted = true;
      }
    }
  }

  private static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    // A thread that is stuck in a driver must not keep the process alive.
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
