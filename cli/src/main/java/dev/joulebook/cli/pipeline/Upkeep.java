package dev.joulebook.cli.pipeline;

import dev.joulebook.model.Times;
import dev.joulebook.warehouse.Disk;
import dev.joulebook.warehouse.Merge;
import dev.joulebook.warehouse.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Gives everything that serve leaves on disk an end: small files, orphans, receipts, Kafka's log.
 */
final class Upkeep implements Closeable {
  private static final long PLAN_NANOS = 2 * Times.SECOND;
  private static final long SWEEP_NANOS = 60 * Times.SECOND;

  /** No checkpoint this much younger than a file still refers to it. */
  private static final Duration ORPHAN_AGE = Duration.ofHours(1);

  private record Running(Merge merge, Path scratch, Future<?> done) {}

  private final WarehouseWriter writer;
  private final ServeFolder serve;
  private final Background merger = new Background();
  private @Nullable Running running;
  private long nextPlan = System.nanoTime();
  private long nextSweep = System.nanoTime();

  Upkeep(WarehouseWriter writer, ServeFolder serve) {
    this.writer = writer;
    this.serve = serve;
  }

  /** Call it on the controller's thread. {@code flowing} says that checkpoints are being taken. */
  void step(boolean flowing) throws IOException, InterruptedException {
    long now = System.nanoTime();
    if (running != null && running.done().isDone()) {
      Running finished = running;
      running = null;
      // After a failure, the same merge would fail again at once.
      nextPlan = now + SWEEP_NANOS;
      finish(finished);
      nextPlan = now;
    }
    if (running == null && now - nextPlan >= 0) {
      nextPlan = now + PLAN_NANOS;
      Optional<Merge> due =
          Merge.due(writer.warehouse(), writer.catalog(), LocalDate.now(ZoneOffset.UTC));
      running = due.isPresent() ? start(due.get()) : null;
    }
    if (flowing && now - nextSweep >= 0) {
      nextSweep = now + SWEEP_NANOS;
      writer.deleteSuperseded(Instant.now());
      sweep(FileTime.from(Instant.now().minus(ORPHAN_AGE)));
    }
  }

  @Override
  public void close() {
    merger.close();
  }

  private Running start(Merge merge) throws IOException {
    Path scratch = writer.scratch();
    return new Running(
        merge, scratch, merger.start(writer.warehouse(), own -> merge.write(own, scratch)));
  }

  private void finish(Running merge) throws IOException, InterruptedException {
    try {
      Background.await(merge.done(), "cannot merge small files");
      writer.supersede(merge.merge().inputs(), merge.scratch(), Instant.now());
    } finally {
      Disk.deleteTree(merge.scratch());
    }
  }

  private void sweep(FileTime before) throws IOException {
    for (Path receipt : Disk.list(serve.barriers())) {
      if (Files.getLastModifiedTime(receipt).compareTo(before) < 0) {
        Disk.deleteTree(receipt);
      }
    }
    for (Path unfinished : writer.warehouse().filesInProgress()) {
      try {
        if (Files.getLastModifiedTime(unfinished).compareTo(before) < 0) {
          Files.delete(unfinished);
        }
      } catch (NoSuchFileException committedMeanwhile) {
        // So it was no orphan.
      }
    }
  }
}
