package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Not a test: serve under a fleet's load for ten minutes. This process plays the agents and
 * clients, in plain JSON.
 */
final class ServeBenchmark {
  private static final int METERS_PER_HOST = 8;
  private static final int HOSTS = Integer.getInteger("meters", 50_000) / METERS_PER_HOST;
  private static final int CALLS_PER_S = Integer.getInteger("calls", 5000);
  private static final int SERVICES = 5;
  private static final int REQUESTS_PER_S = 2000;
  private static final int RUN_SECONDS = 30;
  private static final int HOSTS_PER_MESSAGE = 25;

  private final Random random = new Random(1);
  private final Map<String, Long> endedAt = new ConcurrentHashMap<>();
  private final List<Double> settleS = new CopyOnWriteArrayList<>();
  private final String gaps =
      random.ints(50, 8000, 38_000).mapToObj(Integer::toString).collect(joining(","));

  public static void main(String[] arguments) throws Exception {
    int seconds = Integer.getInteger("seconds", 600);
    Warehouse warehouse = new Warehouse(Path.of(arguments[1], "fleet"));
    try (MeasuredServe serve = new MeasuredServe(arguments[0], warehouse.folder())) {
      new ServeBenchmark().drive(serve.process, warehouse, serve.metricsPort, seconds);
    }
  }

  private void drive(Process serve, Warehouse warehouse, int port, int seconds) throws Exception {
    Thread watcher = new Thread(() -> watch(warehouse));
    watcher.setDaemon(true);
    watcher.start();
    try (Publisher publisher =
        new Publisher(new ServeFolder(warehouse).running().orElseThrow().access())) {
      long start = System.nanoTime();
      long lag = 0;
      Duration cpu = Benchmark.cpu(serve);
      for (int second = 0; second < seconds; second++) {
        TimeUnit.NANOSECONDS.sleep(start + second * Times.SECOND - System.nanoTime());
        publish(publisher, second);
        if (second % 5 == 4) {
          lag = Math.max(lag, (long) metric(port, "archive_lag_messages"));
        }
        if (second % 60 == 59) {
          Measured.report(
              "minute %d: lag at most %d messages, %.0f MB resident, %.0f%% of a core, %.0f files; the publisher is %.1f s behind",
              second / 60 + 1,
              lag,
              residentMb(serve),
              Benchmark.cpu(serve).minus(cpu).toMillis() / 600.0,
              metric(port, "warehouse_files"),
              Times.seconds(System.nanoTime() - start) - second);
          lag = 0;
          cpu = Benchmark.cpu(serve);
        }
      }
    }
    Await.until(() -> assertThat(endedAt).isEmpty());
    try (Database database = new Database(warehouse)) {
      Await.until(
          () ->
              assertThat(TrafficBenchmark.settled(database))
                  .isEqualTo((long) seconds * CALLS_PER_S));
    }
    double[] sorted = settleS.stream().mapToDouble(each -> each).sorted().toArray();
    Measured.report(
        "%d runs of %,d requests settled after %.1f s (median), %.1f s at most; serve held %.0f MB at most",
        sorted.length,
        RUN_SECONDS * REQUESTS_PER_S,
        sorted[sorted.length / 2],
        sorted[sorted.length - 1],
        Benchmark.peakMb(serve));
    Measured.report("in order: %s", settleS.stream().map(Numbers::rounded).collect(joining(" ")));
  }

  private void publish(Publisher publisher, int second) {
    long now = Times.nanos(Instant.now());
    StringBuilder lines = new StringBuilder();
    for (int host = 0; host < HOSTS; host++) {
      for (int meter = 0; meter < METERS_PER_HOST; meter++) {
        lines
            .append("{\"type\":\"power\",\"host\":\"h")
            .append(host)
            .append("\",\"meter\":\"gpu")
            .append(meter)
            .append("\",\"boundary\":\"gpu\",\"sampled_at\":")
            .append(now + host * 1000L)
            .append(",\"watts\":")
            .append(300 + random.nextInt(400))
            .append(".5}\n");
      }
      if (host % HOSTS_PER_MESSAGE == HOSTS_PER_MESSAGE - 1) {
        send(publisher, lines);
      }
    }
    publishCalls(publisher, second, now);
    String run = "r" + second / RUN_SECONDS;
    if (second % RUN_SECONDS == 0) {
      lines
          .append(Events.run(run, "").replace("\"accelerators\":1", "\"accelerators\":8"))
          .append('\n');
    }
    for (int i = 0; i < REQUESTS_PER_S; i++) {
      long ended = now - random.nextInt(1_000_000_000);
      lines
          .append("{\"type\":\"request\",\"run\":\"")
          .append(run)
          .append("\",\"id\":\"")
          .append(second * REQUESTS_PER_S + i)
          .append("\",\"sent_at\":")
          .append(ended - 1_300_000_000)
          .append(",\"first_token_at\":")
          .append(ended - 1_150_000_000)
          .append(",\"ended_at\":")
          .append(ended)
          .append(",\"output_tokens\":51,\"chunk_gaps_us\":[")
          .append(gaps)
          .append("]}\n");
      if (i % 500 == 499) {
        send(publisher, lines);
      }
    }
    boolean last = second % RUN_SECONDS == RUN_SECONDS - 1;
    if (last) {
      send(publisher, lines.append(Events.end(run, RUN_SECONDS * REQUESTS_PER_S)));
    }
    publisher.flush();
    if (last) {
      endedAt.put(run, System.nanoTime());
    }
  }

  /** Each service has a host of the fleet. */
  private void publishCalls(Publisher publisher, int second, long now) {
    StringBuilder lines = new StringBuilder();
    for (int service = 0; second == 0 && service < SERVICES; service++) {
      lines
          .append(
              Events.json(
                  "'type':'assignment','host':'h1%1$d','service':'s%1$d','valid_from':%2$d,'accelerators':8,'currency':'USD','accelerator_hour_price':2"
                      .formatted(service, now)))
          .append('\n');
    }
    for (int i = 0; i < CALLS_PER_S; i++) {
      long ended = now - random.nextInt(1_000_000_000);
      long sent = ended - random.nextLong(Times.SECOND, 20 * Times.SECOND);
      lines
          .append("{\"type\":\"call\",\"service\":\"s")
          .append(i % SERVICES)
          .append("\",\"tenant\":\"t")
          .append(random.nextInt(100))
          .append("\",\"id\":\"")
          .append(second * CALLS_PER_S + i)
          .append("\",\"sent_at\":")
          .append(sent)
          .append(",\"first_token_at\":")
          .append(sent + random.nextInt(500_000_000))
          .append(",\"ended_at\":")
          .append(ended)
          .append(",\"input_tokens\":")
          .append(random.nextInt(4000))
          .append(",\"output_tokens\":")
          .append(random.nextInt(100, 900))
          .append("}\n");
      if (i % 1000 == 999 || i == CALLS_PER_S - 1) {
        send(publisher, lines);
      }
    }
  }

  private static void send(Publisher publisher, StringBuilder lines) {
    publisher.send(lines.toString().getBytes(UTF_8));
    lines.setLength(0);
  }

  private void watch(Warehouse warehouse) {
    try (Database database = new Database(warehouse)) {
      while (true) {
        Thread.sleep(400);
        if (!endedAt.isEmpty()) {
          database.refresh();
          for (Fields row :
              database
                  .query("SELECT DISTINCT run FROM _results WHERE state = 'complete'")
                  .named()) {
            Optional.ofNullable(endedAt.remove(row.text("run")))
                .ifPresent(ended -> settleS.add(Times.seconds(System.nanoTime() - ended)));
          }
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  static double metric(int port, String name) throws IOException {
    Matcher value =
        Pattern.compile("(?m)^joulebook_" + name + " (\\S+)").matcher(Await.get(port, "/metrics"));
    return value.find() ? Double.parseDouble(value.group(1)) : Double.NaN;
  }

  static double residentMb(Process process) throws IOException {
    return Long.parseLong(
            Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                .replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1"))
        * 1024
        / 1e6;
  }
}
