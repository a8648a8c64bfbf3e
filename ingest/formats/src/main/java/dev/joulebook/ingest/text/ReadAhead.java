package dev.joulebook.ingest.text;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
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

  private static final int MOST_BATCHES = 8 * THREADS;

  private final FastLineParser<T> fastParser;
  private final Consumer<T> taken;
  private final Consumer<Line> left;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Deque<CompletableFuture<Batch>> underWay = new ArrayDeque<>();
  private Batch filling = new Batch(BATCH_BYTES);

  ReadAhead(FastLineParser<T> fastParser, Consumer<T> taken, Consumer<Line> left) {
    this.fastParser = fastParser;
    this.taken = taken;
    this.left = left;
  }

  void add(RawLine line) {
    if (line.length() > BATCH_BYTES) {
      // Never held in numbers, and an endless one is seen before its end is looked for.
      finish();
      if (line.isWhole()) {
        Batch alone = new Batch(line.length());
        alone.add(line);
        alone.read().handOnAll();
      } else {
        left.accept(line.decoded());
      }
      return;
    }
    if (filling.size + line.length() > BATCH_BYTES) {
      underWay.add(CompletableFuture.supplyAsync(filling::read, threads));
      filling = new Batch(BATCH_BYTES);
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
      filling = new Batch(BATCH_BYTES);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private final class Batch {
    private final byte[] bytes;
    private final List<RawLine> lines = new ArrayList<>();
    private List<@Nullable T> values = List.of();
    private int size;

    Batch(int length) {
      bytes = new byte[length];
    }

    void add(RawLine line) {
      if (line.length() > 0) {
        lines.add(line.copiedTo(bytes, size));
        size += line.length();
      }
    }

    Batch read() {
      int[] ends = new int[lines.size()];
      Arrays.setAll(ends, line -> lines.get(line).to());
      values = fastParser.read(bytes, ends);
      return this;
    }

    void handOnAll() {
      for (int i = 0; i < lines.size(); i++) {
        T value = values.get(i);
        if (value == null) {
          left.accept(lines.get(i).decoded());
        } else if (i == 0 || value != values.get(i - 1)) {
          taken.accept(value);
        }
      }
    }
  }
}
