package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes events from any thread without blocking, and gets them to a broker by way of the disk. */
public final class Relay implements Closeable {
  private static final int BATCH_BYTES = 256 << 10;
  private static final int MOST_WAITING = 50_000;
  private static final Duration PATIENCE_AT_EXIT = Duration.ofSeconds(5);

  private final DiskBuffer buffer;
  private final Consumer<String> notes;
  private final BlockingQueue<Event> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
  private final Forwarder forwarder;
  private final Thread sender;
  private final ScheduledExecutorService storer = Executors.newSingleThreadScheduledExecutor();
  private final Set<String> losses = ConcurrentHashMap.newKeySet();
  private boolean drained;

  /** Every event is in {@code spool}, which holds at most {@code spoolBytes}, within a second. */
  public Relay(
      Supplier<KafkaAccess> destination,
      Path spool,
      long spoolBytes,
      Clock clock,
      Consumer<String> notes)
      throws IOException {
    this.notes = notes;
    buffer = DiskBuffer.open(spool, spoolBytes);
    forwarder = new Forwarder(buffer, destination, clock, notes);
    sender = new Thread(forwarder, "send");
    sender.setDaemon(true);
    sender.start();
    Future<?> unused = storer.scheduleAtFixedRate(this::store, 1, 1, TimeUnit.SECONDS);
  }

  public void offer(Event event) {
    if (!waiting.offer(event)) {
      lose("the disk does not keep up, so samples are being dropped; check " + buffer.folder());
    }
  }

  /**
   * How far this host's clock is ahead of the broker's; null while that is too little to matter.
   */
  public @Nullable Long clockSkewMs() {
    return forwarder.clockSkewMs();
  }

  /** After closing: whether the broker acknowledged every event. */
  public boolean hasSentAll() {
    return drained && losses.isEmpty();
  }

  /** Stores the last events, and gives the broker a moment to take them. */
  @Override
  public void close() throws IOException {
    storer.shutdown();
    try (buffer) {
      store();
      drained = buffer.awaitEmpty(PATIENCE_AT_EXIT);
      if (!drained) {
        notes.accept("unsent samples stay in " + buffer.folder() + "; the next collect sends them");
      }
      sender.interrupt();
      sender.join(PATIENCE_AT_EXIT.toMillis());
    } catch (InterruptedException again) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void store() {
    while (!waiting.isEmpty()) {
      ByteArrayOutputStream lines = new ByteArrayOutputStream();
      while (lines.size() < BATCH_BYTES && !waiting.isEmpty()) {
        EventWriter.append(waiting.remove(), lines);
      }
      try {
        if (buffer.append(lines.toByteArray())) {
          lose(
              "the spool is full, so the oldest samples are being dropped; bring the broker back, or raise --spool-mb");
        }
      } catch (IOException failure) {
        lose(
            "cannot write to "
                + buffer.folder()
                + ", so samples are being dropped; free some space");
      }
    }
  }

  private void lose(String why) {
    if (losses.add(why)) {
      notes.accept(why);
    }
  }
}
