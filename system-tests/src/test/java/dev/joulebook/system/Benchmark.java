package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.model.Times;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.cluster.TestBroker;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Not a test: {@code benchmarks/run} starts it with the launcher and a scratch folder. */
final class Benchmark {
  private static final int REPEATS = 5;
  private static final int AGENT_SECONDS = 120;

  private final String launcher;
  private final Path folder;

  private Benchmark(String launcher, Path folder) {
    this.launcher = launcher;
    this.folder = folder;
  }

  public static void main(String[] arguments) throws Exception {
    Benchmark benchmark = new Benchmark(arguments[0], Path.of(arguments[1]));
    benchmark.commands();
    benchmark.serve();
  }

  private void commands() throws Exception {
    Path small = Files.write(folder.resolve("small.jsonl"), Events.varied(new Random(1), 1, 1000));
    report("demo", i -> seconds("demo" + i, "demo"));
    report("import of 1,000 requests", i -> seconds("small" + i, "import", small.toString()));
    report(
        "sql, joining three views of the demo",
        i ->
            seconds(
                "demo0",
                "sql",
                "FROM runs JOIN run_energy USING (run) JOIN run_costs USING (run)"));
  }

  private void serve() throws Exception {
    int port = TestBroker.freePort();
    Warehouse warehouse = new Warehouse(folder.resolve("served"));
    Process serve =
        start("served", "serve", "--metrics-port", Integer.toString(port), "--kafka-port", "0");
    Process agent = null;
    try {
      Await.until(() -> Await.get(port, "/health"));
      Path standIn = folder.resolve("nvml.so");
      if (Files.exists(standIn)) {
        Path meters =
            Files.writeString(
                folder.resolve("meters.yaml"),
                "host: h1\nmeters: [{type: nvml, library: '" + standIn + "'}]");
        agent =
            start(
                "served",
                "collect",
                "--meters",
                meters.toString(),
                "--spool",
                folder.resolve("spool").toString());
        Thread.sleep(1000L * Integer.getInteger("warmup", 30));
        Duration agentCpu = cpu(agent);
        Duration serveCpu = cpu(serve);
        Thread.sleep(AGENT_SECONDS * 1000L);
        reportUse("collect, eight GPUs at 10 Hz", agent, agentCpu);
        reportUse("serve, taking that agent's samples", serve, serveCpu);
      }
      // First, since the runs below are settled again with each of the agent's next readings.
      String url = new ServeFolder(warehouse).endpoint().orElseThrow().url();
      report("import of 1,000 requests through --server", i -> importThrough(url, i));
      try (Publisher publisher =
              new Publisher(new ServeFolder(warehouse).running().orElseThrow().access());
          Database database = new Database(warehouse)) {
        report("last event to settled result", i -> settle("r" + i, publisher, database));
      }
    } finally {
      for (Process process : Stream.of(agent, serve).filter(Objects::nonNull).toList()) {
        process.destroy();
        process.waitFor();
      }
    }
  }

  /** Each on a host of its own, so that its readings are new too and touch no earlier run. */
  private double importThrough(String url, int number) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("posted.jsonl"),
            String.join("\n", Events.varied(new Random(1), 1, 1000))
                .replace("\"r0\"", "\"posted" + number + "\"")
                .replace("\"h1\"", "\"host" + number + "\""));
    return Measured.run(folder, launcher, "import", file, "--server", url).seconds();
  }

  /** A run of 10,000 requests over the last minute, all published at its end. */
  private static double settle(String run, Publisher publisher, Database database)
      throws Exception {
    double now = Events.now();
    StringJoiner events =
        new StringJoiner("\n").add(Events.run(run, "")).add(Events.end(run, 10_000));
    IntStream.range(0, 10_000)
        .forEach(i -> events.add(Events.request(run, i, now - 1 - i * 0.006, now - i * 0.006, "")));
    publisher.send(events.toString().getBytes(UTF_8));
    publisher.flush();
    long start = System.nanoTime();
    do {
      Thread.sleep(100);
      database.refresh();
    } while (database
        .query("FROM _newest WHERE run = ? AND state = 'complete'", run)
        .rows()
        .isEmpty());
    return Times.seconds(System.nanoTime() - start);
  }

  private double seconds(String warehouse, String... words) throws Exception {
    long start = System.nanoTime();
    if (start(warehouse, words).waitFor() != 0) {
      throw new IllegalStateException(words[0] + " failed");
    }
    return Times.seconds(System.nanoTime() - start);
  }

  private Process start(String warehouse, String... words) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher));
    command.addAll(List.of(words));
    command.addAll(List.of("--warehouse", folder.resolve(warehouse).toString()));
    return new ProcessBuilder(command)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private interface Trial {
    double seconds(int number) throws Exception;
  }

  private static void report(String what, Trial trial) throws Exception {
    double[] seconds = new double[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
      seconds[i] = trial.seconds(i);
    }
    Arrays.sort(seconds);
    System.out.printf(
        Locale.ROOT,
        "%s: %.1f s (%.1f to %.1f)%n",
        what,
        seconds[REPEATS / 2],
        seconds[0],
        seconds[REPEATS - 1]);
  }

  private static void reportUse(String what, Process process, Duration cpuBefore)
      throws IOException {

    double share = cpu(process).minus(cpuBefore).toMillis() / (AGENT_SECONDS * 10.0);
    System.out.printf(
        Locale.ROOT, "%s: %.1f%% of a core, %.0f MB at most%n", what, share, peakMb(process));
  }

  static double peakMb(Process process) throws IOException {
    String status = Files.readString(Path.of("/proc", Long.toString(process.pid()), "status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) * 1024 / 1e6;
  }

  static Duration cpu(Process process) {
    return process.info().totalCpuDuration().orElseThrow();
  }
}
