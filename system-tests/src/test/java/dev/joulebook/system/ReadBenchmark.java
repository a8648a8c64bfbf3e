package dev.joulebook.system;

import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.model.Times;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Times a serve's answers on the {@link LargeWarehouse}: at rest, and while runs settle. */
final class ReadBenchmark implements AutoCloseable {
  static final int AT_ONCE = 8;
  private static final int REPEATS = Integer.getInteger("repeats", 20);
  private static final int MINUTES = Integer.getInteger("minutes", 5);
  private static final int SECONDS_BETWEEN_RUNS = 10;

  /** One query, or one page of a kind. */
  @FunctionalInterface
  interface Read {
    void run(Random random) throws Exception;
  }

  final int sqlPort;
  final int httpPort;
  private final Path warehouse;
  private final MeasuredServe serve;
  private final int targetMs;

  ReadBenchmark(String launcher, Path folder, int targetMs) throws Exception {
    this.targetMs = targetMs;
    warehouse = LargeWarehouse.in(folder, launcher);
    serve = new MeasuredServe(launcher, warehouse);
    sqlPort = serve.sqlPort;
    httpPort = serve.httpPort;
  }

  void atRest(Map<String, Read> reads) throws Exception {
    Random random = new Random(1);
    Map<String, List<Double>> times = new LinkedHashMap<>();
    for (Map.Entry<String, Read> read : reads.entrySet()) {
      double firstMs = millis(read.getValue(), random, System.nanoTime());
      if (firstMs > targetMs) {
        Measured.report("%s, first after a start: %.0f ms", read.getKey(), firstMs);
      }
      for (int i = 0; i < REPEATS; i++) {
        times
            .computeIfAbsent(read.getKey(), name -> new ArrayList<>())
            .add(millis(read.getValue(), random, System.nanoTime()));
      }
    }
    report("at rest", times);
  }

  /** Reads come on a schedule and count from it, so a slow answer hides none that it delays. */
  void amidResults(Map<String, Read> reads, int perSecond) throws Exception {
    ExecutorService clients = Executors.newFixedThreadPool(AT_ONCE);
    List<Map.Entry<String, Future<Double>>> answers = new ArrayList<>();
    List<String> turns = new ArrayList<>(reads.keySet());
    Random random = new Random(2);
    try (Publisher publisher =
        new Publisher(new ServeFolder(new Warehouse(warehouse)).running().orElseThrow().access())) {
      long start = System.nanoTime();
      for (int i = 0; i < MINUTES * 60 * perSecond; i++) {
        long due = start + (long) ((i + random.nextDouble()) * Times.SECOND / perSecond);
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        if (i % (SECONDS_BETWEEN_RUNS * perSecond) == 0) {
          publisher.send(Events.finished("new-" + start + "-" + i, Events.now() - 100));
        }
        if (i % turns.size() == 0) {
          Collections.shuffle(turns, random);
        }
        String name = turns.get(i % turns.size());
        Random own = new Random(random.nextLong());
        answers.add(Map.entry(name, clients.submit(() -> millis(reads.get(name), own, due))));
      }
      Map<String, List<Double>> times = new TreeMap<>();
      for (Map.Entry<String, Future<Double>> answer : answers) {
        times
            .computeIfAbsent(answer.getKey(), name -> new ArrayList<>())
            .add(answer.getValue().get());
      }
      report(
          "%d a second, while a run settles every %d s".formatted(perSecond, SECONDS_BETWEEN_RUNS),
          times);
    } finally {
      clients.shutdownNow();
    }
    Measured.report("serve held %.0f MB at most", Benchmark.peakMb(serve.process));
  }

  @Override
  public void close() throws IOException {
    serve.close();
  }

  private void report(String phase, Map<String, List<Double>> times) {
    times.forEach((name, ms) -> line("  " + name, ms));
    line("all, " + phase, times.values().stream().flatMap(List::stream).toList());
    Measured.report(
        "%d of %d have a p95 over %d ms",
        times.values().stream().filter(ms -> percentile(ms, 95) > targetMs).count(),
        times.size(),
        targetMs);
  }

  private static void line(String what, List<Double> ms) {
    Measured.report(
        "%-64s %4d times: p50 %5.0f ms, p95 %5.0f ms, at most %5.0f ms",
        what, ms.size(), percentile(ms, 50), percentile(ms, 95), percentile(ms, 100));
  }

  /** By the nearest rank. */
  private static double percentile(List<Double> values, int percent) {
    return values.stream().sorted().toList().get((values.size() * percent + 99) / 100 - 1);
  }

  private static double millis(Read read, Random random, long since) throws Exception {
    read.run(random);
    return (System.nanoTime() - since) / 1e6;
  }
}
