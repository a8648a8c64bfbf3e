package dev.joulebook.system;

import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.model.Times;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.cluster.TestBroker;
import dev.joulebook.warehouse.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Not a test: every dashboard query through the SQL endpoint, on 10,000 runs and a month of 1,000
 * hosts. It needs {@code duckdb}.
 */
final class DashboardBenchmark {
  private static final int REPEATS = 20;
  private static final int MINUTES = 4;
  private static final int QUERIES_PER_S = 4;
  private static final int CONNECTIONS = 8;

  /**
   * A reading of each wall meter every ten minutes: dashboards read hours, however many readings
   * made them.
   */
  private static final String EVENTS =
      """
      CREATE MACRO into_march(s) AS 1772323200 + s;
      COPY (SELECT 'power' AS type, 'h' || h AS host, 'pdu' AS meter, 'wall' AS boundary, into_march(t * 600) AS sampled_at, 3000 + hash(h, t) % 4000 AS watts
        FROM range(31 * 144 + 1) AS times(t), range(1000) AS hosts(h) ORDER BY t) TO 'events/power.jsonl' (FORMAT json);
      COPY (SELECT 'assignment' AS type, 'h' || h AS host, into_march(0) AS valid_from, into_march(31 * 86400) AS valid_to, 'team ' || h % 20 AS team, 'model ' || h % 40 AS model,
          'service ' || h % 40 AS service, 8 AS accelerators, 'USD' AS currency, 2.5 AS accelerator_hour_price, 0.12 AS kwh_price, 380 AS grid_g_co2e_per_kwh
        FROM range(950) AS hosts(h)) TO 'events/assignments.jsonl' (FORMAT json);
      COPY (SELECT 'usage' AS type, 'team ' || m % 20 AS team, 'model ' || m AS model, into_march(t * 3600) AS started_at, into_march(t * 3600 + 3600) AS ended_at, 500000000 AS output_tokens
        FROM range(31 * 24) AS times(t), range(40) AS models(m)) TO 'events/usage.jsonl' (FORMAT json);
      COPY (SELECT 'call' AS type, 'service ' || s AS service, t::VARCHAR AS id, 'tenant ' || t % 7 AS tenant, into_march(t * 3600) AS sent_at, sent_at + 9 AS ended_at, 300 AS output_tokens
        FROM range(31 * 24) AS times(t), range(40) AS services(s)) TO 'events/calls.jsonl' (FORMAT json);
      COPY (SELECT 'run' AS type, 'r' || r AS run, ['h' || r % 1000] AS hosts, 8 AS accelerators, 'system ' || r // 10 % 5 AS system, 'model ' || r // 50 % 10 AS model,
          'engine ' || r // 500 % 10 AS engine, 'chat' AS dataset, 'closed' AS load, 1 << (r % 10) AS concurrency, 'USD' AS currency, 2.5 AS accelerator_hour_price
        FROM range(10000) AS runs(r)) TO 'events/runs.jsonl' (FORMAT json);
      COPY (SELECT 'request' AS type, 'r' || r AS run, i::VARCHAR AS id, into_march(r * 260 + i * 90) AS sent_at, sent_at + 1 AS first_token_at, sent_at + 90 AS ended_at,
          (200 + hash(r, i) % 300) * (1 + r % 10) AS output_tokens
        FROM range(10000) AS runs(r), range(20) AS requests(i) ORDER BY r) TO 'events/requests.jsonl' (FORMAT json)
      """;

  private DashboardBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[1]);
    Path warehouse = folder.resolve("years");
    if (!Files.exists(warehouse)) {
      Files.createDirectories(folder.resolve("events"));
      Measured.run(folder, "duckdb", "-c", EVENTS);
      Measured.report(
          "import of 10,000 runs and 744,000 host-hours: %s",
          Measured.run(folder, arguments[0], "import", "events", "--warehouse", warehouse));
    }
    int port = TestBroker.freePort();
    int sqlPort = TestBroker.freePort();
    Process serve =
        new ProcessBuilder(
                arguments[0],
                "serve",
                "--warehouse",
                warehouse.toString(),
                "--kafka-port",
                "0",
                "--metrics-port",
                "" + port,
                "--sql-port",
                "" + sqlPort)
            .inheritIO()
            .start();
    try {
      Await.until(() -> Await.get(port, "/health"));
      String url =
          "jdbc:postgresql://127.0.0.1:"
              + sqlPort
              + "/joulebook?user=joulebook&preferQueryMode=simple";
      List<DashboardQueries.Query> queries = atRest(url);
      try (Publisher publisher =
          new Publisher(
              new ServeFolder(new Warehouse(warehouse)).running().orElseThrow().access())) {
        amidResults(url, queries, publisher);
      }
      Measured.report("serve held %.0f MB at most", Benchmark.peakMb(serve));
    } finally {
      serve.destroy();
      serve.waitFor();
    }
  }

  private static List<DashboardQueries.Query> atRest(String url) throws Exception {
    try (Connection endpoint = DriverManager.getConnection(url)) {
      long start = System.nanoTime();
      List<DashboardQueries.Query> queries = DashboardQueries.sql(endpoint);
      Measured.report(
          "the variables of all dashboards, first after a start: %.1f s",
          Times.seconds(System.nanoTime() - start));
      for (DashboardQueries.Query query : queries) {
        double[] ms = new double[REPEATS];
        for (int i = 0; i < REPEATS; i++) {
          ms[i] = millis(endpoint, query.text(), System.nanoTime());
        }
        report(query.name(), ms);
      }
      return queries;
    }
  }

  /** Queries come on a schedule and count from it, so a slow answer hides none that it delays. */
  private static void amidResults(
      String url, List<DashboardQueries.Query> queries, Publisher publisher) throws Exception {
    BlockingQueue<Connection> idle = new ArrayBlockingQueue<>(CONNECTIONS);
    for (int i = 0; i < CONNECTIONS; i++) {
      idle.add(DriverManager.getConnection(url));
    }
    ExecutorService clients = Executors.newFixedThreadPool(CONNECTIONS);
    List<Future<Double>> answers = new ArrayList<>();
    Random random = new Random(1);
    long start = System.nanoTime();
    try {
      for (int i = 0; i < MINUTES * 60 * QUERIES_PER_S; i++) {
        long due = start + i * Times.SECOND / QUERIES_PER_S;
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        if (i % (60 * QUERIES_PER_S) == 0) {
          String run = "new-" + start + "-" + i;
          publisher.send(Events.finished(run, i));
        }
        String query = queries.get(random.nextInt(queries.size())).text();
        answers.add(
            clients.submit(
                () -> {
                  Connection endpoint = idle.take();
                  try {
                    return millis(endpoint, query, due);
                  } finally {
                    idle.add(endpoint);
                  }
                }));
      }
      double[] ms = new double[answers.size()];
      for (int i = 0; i < ms.length; i++) {
        ms[i] = answers.get(i).get();
      }
      report("%d at random, while a run settles every minute".formatted(ms.length), ms);
    } finally {
      clients.shutdownNow();
      for (Connection endpoint : idle) {
        endpoint.close();
      }
    }
  }

  private static void report(String what, double[] ms) {
    Arrays.sort(ms);
    Measured.report(
        "%-70s p50 %5.0f ms, p95 %5.0f ms, at most %5.0f ms; %.1f%% over 300 ms",
        what,
        ms[ms.length / 2],
        ms[ms.length * 95 / 100 - 1],
        ms[ms.length - 1],
        100.0 * Arrays.stream(ms).filter(each -> each > 300).count() / ms.length);
  }

  private static double millis(Connection endpoint, String query, long since) throws Exception {
    try (Statement statement = endpoint.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        rows.getObject(1);
      }
    }
    return (System.nanoTime() - since) / 1e6;
  }
}
