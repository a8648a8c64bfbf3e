package dev.joulebook.system;

import dev.joulebook.ingest.load.Loop;
import dev.joulebook.ingest.simulation.Engine;
import dev.joulebook.ingest.simulation.SimulatedServer;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Not a test: {@code benchmarks/run} starts it with the launcher and a scratch folder. It plays the
 * server in this process, and measures {@code bench} as a process of its own. {@code -Dpeer=FILE}
 * names a program that starts another client, to compare with. Its arguments are the server's URL,
 * the number of streams, the tokens of each answer and the number of requests.
 */
final class LoadBenchmark {
  private static final int STREAMS = 100;
  private static final int TOKENS = 500;
  private static final int PERIOD_MS = 10;
  private static final int SECONDS = 50;

  /** Use is read over this last stretch of a load, when compilers have done their work. */
  private static final int WINDOW_S = 14;

  private final String launcher;
  private final Path folder;

  /** What a client's processes took over a stretch of steady load. */
  private record Use(double cpuS, long chunks, double peakMb) {
    double chunksPerCpuS() {
      return chunks / cpuS;
    }
  }

  private record Trial(Fields point, Use use) {}

  private LoadBenchmark(String launcher, Path folder) {
    this.launcher = launcher;
    this.folder = folder;
  }

  public static void main(String[] arguments) throws Exception {
    LoadBenchmark benchmark = new LoadBenchmark(arguments[0], Path.of(arguments[1]));
    benchmark.besidePeer();
    Trial chunks =
        benchmark.measure(
            loop -> new Metronome(loop, 10),
            50,
            "--concurrency 500 --output-tokens 500 --warmup 0");
    Measured.report(
        "bench, 500 streams of a chunk every 10 ms: %,.0f chunks per second of CPU",
        chunks.use().chunksPerCpuS());
    for (int perSecond : List.of(100, 50)) {
      Trial closed =
          benchmark.measure(
              loop -> new ExponentialServer(loop, perSecond),
              30,
              "--concurrency 4 --output-tokens 1 --warmup 0");
      Measured.report(
          "closed loop of 4 on a server of %d/s: %.1f arrivals/s",
          perSecond, closed.point().number("output_tokens_per_s"));
    }
    Trial streams =
        benchmark.measure(
            loop -> new Metronome(loop, 200),
            30,
            "--concurrency 5000 --output-tokens 100 --warmup 0");
    Measured.report(
        "bench, %,.0f open streams on average: %.0f MB at most",
        streams.point().number("mean_concurrency"), streams.use().peakMb());
    Trial sends =
        benchmark.measure(loop -> new Metronome(loop, 20), 30, "--rate 1000 --output-tokens 8");
    Measured.report(
        "bench, 1,000 requests/s: send error p50 %.2f ms, p99 %.2f ms",
        sends.point().number("queue_p50_ms"), sends.point().number("queue_p99_ms"));
    Trial open = benchmark.measure(ExponentialServer::new, 150, "--rate 80 --output-tokens 1");
    Measured.report(
        "open loop at 80/s on an exponential server of 100/s: mean response %.1f ms (theory: 50)",
        open.point().number("e2e_mean_ms"));
  }

  /** The two take turns, so that a change in the machine's speed meets both. */
  private void besidePeer() throws Exception {
    String peer = System.getProperty("peer");
    Function<Loop, Counting> model = loop -> new Metronome(loop, PERIOD_MS);
    String options = "--concurrency %d --output-tokens %d --warmup 0".formatted(STREAMS, TOKENS);
    int requests = STREAMS * SECONDS * 1000 / (TOKENS * PERIOD_MS);
    for (int i = 0; i < Integer.getInteger("repeats", 3); i++) {
      Use ours = measure(model, SECONDS, options).use();
      reportChunks("bench", ours);
      if (peer != null) {
        Use theirs = watch(model, SECONDS, url -> List.of(peer, url, STREAMS, TOKENS, requests));
        reportChunks("the peer", theirs);
        Measured.report(
            "  bench does %.2f times as many", ours.chunksPerCpuS() / theirs.chunksPerCpuS());
      }
    }
  }

  private static void reportChunks(String client, Use use) {
    Measured.report(
        "%s, %d streams of a chunk every %d ms: %,.0f chunks per second of CPU, at %,d chunks/s",
        client, STREAMS, PERIOD_MS, use.chunksPerCpuS(), use.chunks() / WINDOW_S);
  }

  private Trial measure(Function<Loop, Counting> model, int seconds, String options)
      throws Exception {
    Path warehouse = Files.createTempDirectory(folder, "bench");
    Use use =
        watch(
            model,
            seconds,
            url ->
                Stream.concat(
                        Stream.of(launcher, "bench", "--warehouse", warehouse, "--url", url),
                        Stream.of(
                            "--model m --seed 1 --duration %d %s"
                                .formatted(seconds, options)
                                .split(" ")))
                    .toList());
    try (Database database = new Database(new Warehouse(warehouse))) {
      database
          .query("FROM run_flags WHERE code = 'CLIENT_BOUND'")
          .named()
          .forEach(flag -> Measured.report("  %s", flag.text("message")));
      return new Trial(database.query("FROM operating_points").named().get(0), use);
    }
  }

  /** Runs a client whose load lasts that long. Its start-up, however slow, is left out. */
  private static Use watch(
      Function<Loop, Counting> model, int seconds, Function<String, List<?>> client)
      throws Exception {
    AtomicReference<Counting> engine = new AtomicReference<>();
    try (SimulatedServer server =
        new SimulatedServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            loop -> engine.updateAndGet(none -> model.apply(loop)),
            Map.of())) {
      List<String> command =
          client.apply("http://127.0.0.1:" + server.port()).stream().map(String::valueOf).toList();
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      AtomicLong tokens = engine.get().tokens;
      while (tokens.get() == 0 && process.isAlive()) {
        Thread.sleep(100);
      }
      requireRunningFor(seconds - WINDOW_S - 2, process, command);
      Duration cpu = cpu(process);
      long before = tokens.get();
      requireRunningFor(WINDOW_S, process, command);
      Use use =
          new Use(
              cpu(process).minus(cpu).toMillis() / 1e3,
              tokens.get() - before,
              Benchmark.peakMb(process));
      if (process.waitFor() != 0) {
        throw new IllegalStateException("failed: " + command);
      }
      return use;
    }
  }

  private static void requireRunningFor(int seconds, Process process, List<String> command)
      throws InterruptedException {
    if (process.waitFor(seconds, TimeUnit.SECONDS)) {
      throw new IllegalStateException("ended too soon; run it to see why: " + command);
    }
  }

  /** With its children's, as a peer may be a script. */
  private static Duration cpu(Process process) {
    return process
        .descendants()
        .flatMap(child -> child.info().totalCpuDuration().stream())
        .reduce(Benchmark.cpu(process), Duration::plus);
  }

  private abstract static class Counting implements Engine {
    final AtomicLong tokens = new AtomicLong();

    @Override
    public double joulesPerGpu() {
      return 0;
    }
  }

  /**
   * Gives every request a token each period, each in a write of its own, as a batching server does.
   */
  private static final class Metronome extends Counting {
    private final List<Engine.Listener> batch = new ArrayList<>();

    Metronome(Loop loop, int periodMs) {
      tick(loop, loop.now(), periodMs * Times.MILLISECOND);
    }

    @Override
    public void submit(int inputTokens, Engine.Listener listener) {
      batch.add(listener);
    }

    private void tick(Loop loop, long due, long period) {
      loop.at(
          due,
          () -> {
            tokens.addAndGet(batch.size());
            batch.removeIf(listener -> !listener.token());
            tick(loop, Math.max(due + period, loop.now()), period);
          });
    }
  }

  /**
   * One request at a time. Ends are reckoned from each other, so a late timer does not slow the
   * server.
   */
  private static final class ExponentialServer extends Counting {
    private final Loop loop;
    private final int perSecond;
    private final Random random = new Random(1);
    private long free;

    ExponentialServer(Loop loop) {
      this(loop, 100);
    }

    ExponentialServer(Loop loop, int perSecond) {
      this.loop = loop;
      this.perSecond = perSecond;
    }

    @Override
    public void submit(int inputTokens, Engine.Listener listener) {
      free = Math.max(free, loop.now()) + Math.round(random.nextExponential() / perSecond * 1e9);
      loop.at(
          free,
          () -> {
            tokens.incrementAndGet();
            while (listener.token()) {
              // The whole answer comes at once.
            }
          });
    }
  }
}
