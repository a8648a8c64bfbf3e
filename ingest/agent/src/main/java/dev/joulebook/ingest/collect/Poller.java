package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.Reading;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.event.PowerSample;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one source on a thread of its own, so that a slow or dead meter delays no other. */
public final class Poller {
  private final MeterSource source;
  private final LongSupplier clock;
  private final Consumer<PowerSample> samples;
  private final Supplier<@Nullable Long> clockSkewMs;
  private final Consumer<String> notes;
  private LongConsumer afterReading = at -> {};
  private @Nullable String problem;
  private boolean slowNoted;

  /** {@code clock} gives Unix nanoseconds. */
  public Poller(
      MeterSource source,
      LongSupplier clock,
      Consumer<PowerSample> samples,
      Supplier<@Nullable Long> clockSkewMs,
      Consumer<String> notes) {
    this.source = source;
    this.clock = clock;
    this.samples = samples;
    this.clockSkewMs = clockSkewMs;
    this.notes = notes;
  }

  /** Has {@code listener} told the time of each reading, on this poller's thread. */
  public Poller telling(LongConsumer listener) {
    afterReading = listener;
    return this;
  }

  /** Interrupt the thread to stop it. */
  public Thread start() {
    Thread thread = new Thread(this::run, source.label());
    // A thread that is stuck in a driver must not keep the process alive.
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private void run() {
    long interval = source.interval().toNanos();
    long due = System.nanoTime();
    long resumeAt = due;
    try (source) {
      while (true) {
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        long before = clock.getAsLong();
        if (System.nanoTime() - resumeAt < 0) {
          emit(source.silent(), before);
        } else {
          MeterSource.Outcome outcome = source.read();
          long at = before + (clock.getAsLong() - before) / 2;
          afterReading.accept(at);
          emit(outcome.readings(), at);
          report(outcome);
          resumeAt = System.nanoTime() + outcome.pause().toNanos();
        }
        // Turns that a slow answer has missed are skipped, not made up in a burst.
        due += interval * (1 + Math.max(0, System.nanoTime() - due) / interval);
        if (Thread.interrupted()) {
          return;
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private void emit(List<Reading> readings, long at) {
    for (Reading reading : readings) {
      samples.accept(
          new PowerSample(
              source.host(),
              reading.meter(),
              reading.boundary(),
              at,
              reading.hasValue() ? reading.watts() : Double.valueOf(Double.NaN),
              reading.joules(),
              source.label(),
              0,
              clockSkewMs.get(),
              reading.refreshS(),
              reading.gpuIndex()));
    }
  }

  /** Says each thing once, however long it lasts. */
  private void report(MeterSource.Outcome outcome) {
    if (!Objects.equals(outcome.problem(), problem)) {
      problem = outcome.problem();
      notes.accept(problem == null ? source.label() + " is answering again" : problem);
    }
    Double refreshS = outcome.readings().isEmpty() ? null : outcome.readings().get(0).refreshS();
    if (refreshS != null && !slowNoted) {
      slowNoted = true;
      notes.accept(
          "%s renews its values only every %s s, so runs under %s s will be flagged; shorten its interval (dcgm-exporter -c 1000)"
              .formatted(
                  source.label(), Numbers.rounded(refreshS), Numbers.rounded(20 * refreshS)));
    }
  }
}
