package dev.joulebook.ingest.spool;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends the buffer's files to the broker, oldest first, for as long as it takes. */
final class Forwarder implements Runnable {
  /** MLPerf's bound for the clocks of a power measurement. */
  private static final long TOLERATED_SKEW_MS = 400;

  private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);
  private static final long CLOCK_CHECK_NANOS = 60 * Times.SECOND;

  private final DiskBuffer buffer;
  private final Supplier<Destination> destination;
  private final Clock clock;
  private final Consumer<String> notes;
  private volatile @Nullable Long clockSkewMs;
  private @Nullable String problem;
  private boolean unstampedNoted;

  /** {@code destination} is asked again after each failure, and may itself fail. */
  Forwarder(
      DiskBuffer buffer, Supplier<Destination> destination, Clock clock, Consumer<String> notes) {
    this.buffer = buffer;
    this.destination = destination;
    this.clock = clock;
    this.notes = notes;
  }

  /**
   * How far this host's clock is ahead of the broker's; null while that is too little to matter.
   */
  @Nullable Long clockSkewMs() {
    return clockSkewMs;
  }

  @Override
  public void run() {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        try (Destination target = destination.get()) {
          forward(target);
        } catch (IOException | RuntimeException failure) {
          String cause =
              failure instanceof IOException disk
                  ? "cannot clear a sent file from the spool (%s); check its mode"
                      .formatted(DiskBuffer.reason(disk))
                  : requireNonNullElse(failure.getMessage(), failure.toString());
          if (!cause.equals(problem) && !Thread.currentThread().isInterrupted()) {
            problem = cause;
            notes.accept(problem + "; until then, samples wait in " + buffer.folder());
          }
          Thread.sleep(RETRY_PAUSE.toMillis());
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private void forward(Destination target) throws IOException, InterruptedException {
    long nextClockCheck = System.nanoTime();
    while (true) {
      if (System.nanoTime() - nextClockCheck >= 0) {
        checkClock(target);
        nextClockCheck = System.nanoTime() + CLOCK_CHECK_NANOS;
      }
      DiskBuffer.Held held = buffer.oldest();
      target.deliverLines(held.message());
      buffer.sent(held);
      if (problem != null) {
        problem = null;
        notes.accept(target.name() + " answers; sending the samples that waited");
      }
    }
  }

  private void checkClock(Destination target) throws InterruptedException {
    OptionalLong measured = target.clockSkewMs(clock);
    if (measured.isEmpty() && !unstampedNoted) {
      unstampedNoted = true;
      notes.accept(
          "this host's clock cannot be checked; set message.timestamp.type=LogAppendTime on the topic");
    }
    long skew = measured.orElse(0);
    boolean off = Math.abs(skew) > TOLERATED_SKEW_MS;
    if (off && clockSkewMs == null) {
      notes.accept(
          "this host's clock is %s s %s %s's, so its runs will be flagged CLOCK_SKEW; synchronise it"
              .formatted(
                  Numbers.rounded(Math.abs(skew) / 1e3),
                  skew > 0 ? "ahead of" : "behind",
                  target.name()));
    }
    clockSkewMs = off ? skew : null;
  }
}
