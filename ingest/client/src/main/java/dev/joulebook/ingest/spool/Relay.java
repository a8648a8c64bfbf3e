package dev.joulebook.ingest.spool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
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
  private final Losses losses;
  // Outlasts a failed write, to be stored by the next.
  private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
  private volatile @Nullable String writeProblem;
  private boolean drained;

  /** Every event is in {@code spool}, which holds at most {@code spoolBytes}, within a second. */
  public Relay(
      Supplier<Destination> destination,
      Path spool,
      long spoolBytes,
      Clock clock,
      Consumer<String> notes)
      throws IOException {
    this.notes = notes;
    losses = new Losses(notes, System::nanoTime);
    buffer = DiskBuffer.open(spool, spoolBytes, losses, notes);
    forwarder = new Forwarder(buffer, destination, clock, notes);
    sender = new Thread(forwarder, "send");
    sender.setDaemon(true);
    sender.start();
    Future<?> unused = storer.scheduleAtFixedRate(this::store, 1, 1, TimeUnit.SECONDS);
  }

  /** Whether samples wait in a spool that no running agent uses. */
  public static boolean isAbandoned(Path spool) {
    return DiskBuffer.isAbandoned(spool);
  }

  public void offer(Event event) {
    if (!waiting.offer(event)) {
      losses.dropped(1, whyUnstored());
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
    return drained && !losses.any();
  }

  /** Stores the last events, and gives the broker a moment to take them. */
  @Override
  public void close() throws IOException {
    storer.shutdown();
    try (buffer) {
      store();
      long unstored = SpoolFile.countLines(batch.toByteArray()) + waiting.size();
      if (unstored > 0) {
        losses.dropped(unstored, whyUnstored());
      }
      losses.reportAll();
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
    try {
      while (batch.size() > 0 || !waiting.isEmpty()) {
        while (batch.size() < BATCH_BYTES && !waiting.isEmpty()) {
          batch(waiting.remove());
        }
        if (batch.size() > 0) {
          buffer.append(batch.toByteArray());
          batch.reset();
        }
      }
      writeProblem = null;
    } catch (IOException failure) {
      String problem =
          "cannot write to %s (%s); free some space, or check its mode"
              .formatted(buffer.folder(), DiskBuffer.reason(failure));
      if (writeProblem == null) {
        notes.accept(problem + "; until then, samples wait in memory");
      }
      writeProblem = problem;
    }
    losses.reportIfDue();
  }

  /** An exception would end the scheduled storing without a word. */
  private void batch(Event event) {
    try {
      batch.writeBytes((EventWriter.line(event) + "\n").getBytes(UTF_8));
    } catch (RuntimeException unwritable) {
      losses.dropped(1, "not fit to be written as JSON; check the names that the meters give");
    }
  }

  private String whyUnstored() {
    return requireNonNullElse(writeProblem, "the disk does not keep up; check " + buffer.folder());
  }
}
