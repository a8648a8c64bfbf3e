package dev.joulebook.ingest.text;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tries a {@link FastLineParser} on batches of lines on other cores, and hands on what came of each
 * line in the file's order.
 */
final class ReadAhead<T> implements AutoCloseable {
  private static final int BATCH_BYTES = 256 << 10;

  /**
   * One thread splits the lines and takes the results, and cannot keep more than this many busy.
   */
  private static final int THREADS = Math.min(3, Runtime.getRuntime().availableProcessors());

  private static final int MOST_BATCHES = 4 * THREADS;

  private final Supplier<FastLineParser<T>> fastParsers;
  private final Consumer<T> taken;
  private final Consumer<Line> left;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Deque<CompletableFuture<Batch>> underWay = new ArrayDeque<>();
  private Batch filling = new Batch();

  ReadAhead(Supplier<FastLineParser<T>> fastParsers, Consumer<T> taken, Consumer<Line> left) {
    this.fastParsers = fastParsers;
    this.taken = taken;
    this.left = left;
  }

  void add(RawLine line) {
    if (line.length() > BATCH_BYTES) {
      // Never held in numbers, and an endless one is seen before its end is looked for.
      finish();
      handOn(
          line,
          line.isWhole() ? fastParsers.get().read(line.bytes(), line.from(), line.to()) : null);
      return;
    }
    if (filling.size + line.length() > BATCH_BYTES) {
      underWay.add(CompletableFuture.supplyAsync(filling::read, threads));
      filling = new Batch();
      if (underWay.size() > MOST_BATCHES) {
        underWay.remove().join().handOnAll();
      }
    }
    filling.add(line);
  }

  /** Hands on every line so far. */
  void finish() {
    while (!underWay.isEmpty()) {
      underWay.remove().join().handOnAll();
    }
    if (filling.size > 0) {
      filling.read().handOnAll();
      filling = new Batch();
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void handOn(RawLine line, @Nullable T value) {
    if (value != null) {
      taken.accept(value);
    } else {
      left.accept(line.decoded());
    }
  }

  private final class Batch {
    private final byte[] bytes = new byte[BATCH_BYTES];
    private final List<RawLine> lines = new ArrayList<>();
    private final List<@Nullable T> values = new ArrayList<>();
    private int size;

    void add(RawLine line) {
      if (line.length() > 0) {
        lines.add(line.copiedTo(bytes, size));
        size += line.length();
      }
    }

    Batch read() {
      FastLineParser<T> fastParser = fastParsers.get();
      for (RawLine line : lines) {
        values.add(fastParser.read(bytes, line.from(), line.to()));
      }
      return this;
    }

    void handOnAll() {
      for (int i = 0; i < lines.size(); i++) {
        handOn(lines.get(i), values.get(i));
      }
    }
  }
}
