package dev.joulebook.system;

import static dev.joulebook.system.Events.end;
import static dev.joulebook.system.Events.steady;
import static dev.joulebook.system.Events.wall;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.collect.Collector;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.meters.MeterList;
import dev.joulebook.ingest.spool.Destination;
import dev.joulebook.ingest.spool.Relay;
import dev.joulebook.server.cluster.TestBroker;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class ServeTest {
  private Product product;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    product = new Product(folder);
  }

  private void awaitRows(String query, String... rows) throws Exception {
    Await.until(() -> assertThat(product.sql(query)).containsExactly(rows));
  }

  @Test
  void aRunIsRunningThenIncompleteThenSuperseded() throws Exception {
    List<String> run = steady("r", 0, "'model':'m'");
    String standing =
        "SELECT state, revision, model, attempts FROM runs LEFT JOIN operating_points USING (run)";
    try (Serving serve = new Serving(product, "--silence", 3600)) {
      serve.publish(run.subList(0, 5));
      awaitRows(standing, "running,,m,");
      assertThat(product.attempt("serve", "--metrics-port", 0).err()).contains("already running");
    }
    try (Serving serve = new Serving(product, "--silence", 2, "--parallelism", 3)) {
      awaitRows(standing, "incomplete,1,m,4");
      assertThat(product.sql("SELECT message FROM run_flags WHERE code = 'INCOMPLETE_RUN'").get(0))
          .contains("4 requests and no run_end");

      serve.publish(
          Stream.concat(run.stream().skip(5), Stream.of("not an event", end("r", 10))).toList());
      awaitRows(standing, "complete,2,m,10");
      // Resumed from a checkpoint, so not even the raw table has a repeat.
      assertThat(product.sql("SELECT count(*) FROM _requests")).containsExactly("10");
      Await.until(
          () ->
              assertThat(serve.metrics())
                  .contains(
                      "joulebook_rejects_total 1.0",
                      "joulebook_archive_lag_messages 0.0",
                      "joulebook_unfinished_runs 0.0"));

      product.run("import", "--power", product.write("wall.jsonl", wall(-5, 105, t -> 360)));
      product.run("amend", "r", "--set", "kwh_price=100");
      product.run("recompute");
      assertThat(
              product.sql(
                  "SELECT revision, round(total_cost, 6) FROM runs JOIN run_costs USING (run)"))
          .containsExactly("4,1.0");
    }
  }

  @Test
  void aYearOldImportAndALiveRunLeaveEachOtherAlone() throws Exception {
    double yearAgo = Math.floor(Events.now()) - 365 * 86_400;
    Path old =
        product.write(
            "old.jsonl",
            steady("old", yearAgo, ""),
            wall((int) yearAgo - 5, (int) yearAgo + 105, t -> 9000),
            List.of(Events.wallAt(Events.now() + 3e8, 1e6)));
    List<String> live;
    try (Serving serve = new Serving(product)) {
      Future<Product.Outcome> importing =
          CompletableFuture.supplyAsync(() -> product.run("import", old));
      live =
          serve.runLiveUntil(
              "live",
              () -> {
                assertThat(importing).isDone();
                assertThat(serve.metrics())
                    .contains(
                        "joulebook_live_run_power_watts{boundary=\"wall\",run=\"live\"} 500.0",
                        "joulebook_live_joules_per_token{boundary=\"wall\",run=\"live\"}")
                    .containsPattern(
                        "joulebook_live_ttft_seconds_bucket\\{run=\"live\",le=\"0.2\"} [1-9]");
              });
      assertThat(importing.get().out()).contains("old (complete, revision 1)");
      assertThat(serve.metrics())
          .doesNotContain("run=\"old\"")
          .contains("joulebook_live_power_watts{boundary=\"wall\"} 500.0");
      Product apart = new Product(product.folder.resolve("apart"));
      apart.run("import", old, apart.write("live.jsonl", live));
      Await.until(() -> assertThat(product.figures()).isEqualTo(apart.figures()));
      assertThat(product.sql("SELECT round(mean_watts, 6) FROM run_energy ORDER BY run"))
          .containsExactly("500.0", "9000.0");
    }
  }

  @Test
  void mergingSmallFilesChangesNoRowAndNoFigure() throws Exception {
    List<String> events = Events.varied(new Random(5), 2, 100);
    product.run("import", product.write("all.jsonl", events), "--parallelism", 1);
    Warehouse warehouse = new Warehouse(product.warehouse);
    String rows =
        "SELECT (SELECT sum(hash(r)) FROM requests r), (SELECT sum(hash(p)) FROM power_samples p), (SELECT sum(revision) FROM runs)";
    List<String> before =
        Stream.concat(product.figures().stream(), product.sql(rows).stream()).toList();
    int tables = warehouse.scan().size();
    for (TableFile file : warehouse.scan()) {
      for (int copy = 0; copy < 20; copy++) {
        Files.copy(
            warehouse.path(file),
            warehouse.path(file).resolveSibling("part-copy-" + copy + ".parquet"));
      }
    }
    try (Serving serve = new Serving(product)) {
      Await.until(
          () -> assertThat(serve.metrics()).contains("joulebook_warehouse_files " + tables + ".0"));
      product.run("recompute");
    }
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow()) {
      assertThat(warehouse.scan()).hasSize(tables + tables * 21);
      writer.deleteSuperseded(Instant.now().plus(Duration.ofMinutes(10)));
    }
    assertThat(warehouse.scan()).hasSize(tables);
    assertThat(Stream.concat(product.figures().stream(), product.sql(rows).stream()))
        .isEqualTo(before);
  }

  @Test
  void collectSpoolsUntilServeComesAndADeadMeterDelaysNoOther() throws Exception {
    HttpServer exporter =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    AtomicInteger scrapes = new AtomicInteger();
    exporter.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(
                    ("DCGM_FI_DEV_POWER_USAGE{UUID=\"g\"} " + scrapes.incrementAndGet())
                        .getBytes(UTF_8));
          }
        });
    exporter.start();
    // Accepts connections and never answers.
    try (ServerSocket dead = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Path meters =
          product.write(
              "meters.yaml",
              List.of(
                  "host: h1",
                  "meters:",
                  "- {type: shelly, url: '127.0.0.1:%d', timeout_s: 600}"
                      .formatted(dead.getLocalPort()),
                  "- {type: dcgm, url: '127.0.0.1:%d', interval_s: 0.05}"
                      .formatted(exporter.getAddress().getPort())));
      Path spool = product.folder.resolve("spool");
      assertThat(
              product.run("collect", "--meters", meters, "--spool", spool, "--duration", 2).err())
          .contains("no serve is running", "unsent samples stay");
      int whileAway = scrapes.get();

      try (Serving serve = new Serving(product)) {
        KafkaAccess kafka = product.served();
        List<String> notes = new CopyOnWriteArrayList<>();
        Clock fast = Clock.offset(Clock.systemUTC(), Duration.ofSeconds(30));
        try (Collector unused =
            new Collector(
                MeterList.read(meters, null),
                List.of(),
                new Relay(() -> Destination.kafka(kafka), spool, 1 << 20, fast, notes::add),
                fast,
                notes::add)) {
          Await.until(
              () ->
                  assertThat(product.number("SELECT count(clock_skew_ms) FROM power_samples"))
                      .isGreaterThan(25));
        }
        assertThat(notes).anyMatch(note -> note.contains("ahead of the broker's"));
        // The last scrape may have been under way when the agent stopped.
        assertThat(product.number("SELECT count(*) FROM power_samples WHERE watts < " + whileAway))
            .isPositive()
            .isEqualTo(whileAway - 1);
        assertThat(product.number("SELECT max(clock_skew_ms) FROM power_samples"))
            .isBetween(20_000.0, 30_001.0);

        String skewed =
            "(sampled_at)) - 1772445600 FROM power_samples WHERE clock_skew_ms IS NOT NULL";
        serve.publish(
            List.of(
                Events.run("r", ""),
                Events.request(
                    "r",
                    0,
                    product.number("SELECT epoch(min" + skewed),
                    product.number("SELECT epoch(max" + skewed),
                    ""),
                end("r", 1)));
        awaitRows("SELECT run FROM run_flags WHERE code = 'CLOCK_SKEW'", "r");
      }
    } finally {
      exporter.stop(0);
    }
  }

  @Test
  void anExistingClusterIsReachedOverTlsWithALogin() throws Exception {
    Path keys = product.folder.resolve("broker.p12");
    assertThat(
            new ProcessBuilder(
                    Programs.jdk("keytool"),
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=broker",
                    "-ext",
                    "san=ip:127.0.0.1",
                    "-keystore",
                    keys.toString(),
                    "-storepass",
                    "testing")
                .start()
                .waitFor())
        .isZero();
    String login =
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"u\" password=\"%s\"";
    Map<String, String> secured =
        Map.of(
            "listener.security.protocol.map",
            "PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name",
            "PLAINTEXT",
            "sasl.enabled.mechanisms",
            "PLAIN",
            "sasl.mechanism.inter.broker.protocol",
            "PLAIN",
            "listener.name.plaintext.plain.sasl.jaas.config",
            login.formatted("hunter2") + " user_u=\"hunter2\";",
            "ssl.keystore.location",
            keys.toString(),
            "ssl.keystore.password",
            "testing",
            "ssl.truststore.location",
            keys.toString(),
            "ssl.truststore.password",
            "testing");
    List<String> client =
        List.of(
            "security.protocol=SASL_SSL",
            "sasl.mechanism=PLAIN",
            "ssl.truststore.location=" + keys,
            "ssl.truststore.password=testing");
    Path right =
        product.write(
            "right.properties",
            client,
            List.of("sasl.jaas.config=" + login.formatted("hunter2") + ";"));
    Path wrong =
        product.write(
            "wrong.properties",
            client,
            List.of("sasl.jaas.config=" + login.formatted("hunter3") + ";"));
    int port = TestBroker.freePort();
    String kafka = "127.0.0.1:" + port;
    try (TestBroker unused = new TestBroker(product.folder.resolve("broker"), port, secured)) {
      Path first = product.write("first.jsonl", steady("first", 0, ""));
      Product.Outcome refused =
          product.attempt("import", first, "--kafka", kafka, "--kafka-config", wrong);
      assertThat(refused.status()).isEqualTo(2);
      assertThat(refused.err()).contains("refused the login").doesNotContain("hunter");
      product.run("import", first, "--kafka", kafka, "--kafka-config", right);
      try (Serving serve = new Serving(product, "--kafka", kafka, "--kafka-config", right)) {
        product.run("import", product.write("second.jsonl", steady("second", 200, "")));
        assertThat(serve.log.toString()).doesNotContain("hunter");
      }
    }
    assertThat(
            product.sql(
                "SELECT run, revision, attempts FROM runs JOIN operating_points USING (run) ORDER BY run"))
        .containsExactly("first,1,10", "second,1,10");
    try (Stream<Path> files = Files.walk(product.warehouse)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(new String(Files.readAllBytes(file), UTF_8))
            .as(file.toString())
            .doesNotContain("hunter2");
      }
    }
  }
}
