package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.files.Disk;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.model.Json;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.cluster.TestBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Separate processes, killed with SIGKILL at seeded moments. */
@Tag("system")
class FaultTest {
  private static final int RUNS = 4;
  private static final int REQUESTS = 300;
  private static final int MESSAGES = 60;

  private Product product;
  private Programs programs;
  private int metricsPort;
  private Process serve;
  private SeaweedFs store;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    product = new Product(folder);
    programs = new Programs(folder);
    metricsPort = TestBroker.freePort();
  }

  @AfterEach
  void close() {
    programs.close();
    if (store != null) {
      store.close();
    }
  }

  private void serve(Object... options) throws IOException {
    serve =
        programs.joulebook(
            product,
            Stream.concat(
                    Stream.of("serve", "--metrics-port", metricsPort, "--parallelism", 2),
                    Arrays.stream(options))
                .toArray());
  }

  private void awaitReady() throws Exception {
    Await.until(
        () -> {
          if (!serve.isAlive()) {
            throw new IllegalStateException("serve ended: " + programs.log("serve"));
          }
          Await.get(metricsPort, "/health");
        });
  }

  @Test
  void killingTheEmbeddedPipelineLosesNothing() throws Exception {
    int port = TestBroker.freePort();
    serve("--kafka-port", port);
    awaitReady();
    Await.Check restart =
        () -> {
          Programs.kill(serve);
          serve();
        };
    publishThrough(new Random(11), port, List.of(restart, restart, restart));
  }

  @Test
  void killingAnyPartOfAClusterThatSharesOnlyS3LosesNothing() throws Exception {
    store = new SeaweedFs(product.folder.resolve("store"));
    product = new Product(product.folder, "s3://lake/faults");
    programs.setEnvironment(store.environment());
    programs.useFlinkDistribution();
    int port = TestBroker.freePort();
    AtomicReference<Process> broker = new AtomicReference<>(programs.broker(port));
    int rest = programs.jobManager();
    Deque<Process> workers =
        new ArrayDeque<>(List.of(programs.taskManager(), programs.taskManager()));
    awaitSlots(rest);
    Object[] clusters = {"--kafka", "127.0.0.1:" + port, "--flink", "127.0.0.1:" + rest};
    serve(clusters);
    awaitReady();
    Await.Check killWorker =
        () -> {
          Programs.kill(workers.remove());
          workers.add(programs.taskManager());
        };
    List<Await.Check> faults =
        List.of(
            () -> {
              Programs.kill(serve);
              serve(clusters);
            },
            () -> {
              // It wakes when its lease has run out, and another serve has taken over.
              awaitReady();
              Process paused = serve;
              Programs.signal(paused, "STOP");
              metricsPort = TestBroker.freePort();
              serve(clusters);
              awaitReady();
              Programs.signal(paused, "CONT");
              assertThat(paused.waitFor()).isEqualTo(1);
              assertThat(programs.log("serve")).contains("another joulebook took over");
            },
            () -> {
              // A serve that cannot reach the store at its start ends, as for a wrong address.
              awaitReady();
              store.killAndRestart();
            },
            () -> {
              Programs.kill(broker.get());
              broker.set(programs.broker(port));
            },
            // Both in turn, so that the archive job's is among them.
            killWorker,
            killWorker);
    publishThrough(new Random(12), port, faults);

    // An upgrade by way of a savepoint, to another parallelism.
    String jobs = Await.get(rest, "/jobs/overview");
    Matcher archive =
        Pattern.compile("\"jid\":\"(\\w+)\",\"name\":\"joulebook-archive[^{]*\"state\":\"RUNNING\"")
            .matcher(jobs);
    assertThat(archive.results().count()).as(jobs).isEqualTo(1);
    assertThat(archive.reset().find()).isTrue();
    Path savepoint = savepoint(rest, archive.group(1));
    serve.destroy();
    assertThat(serve.waitFor()).isZero();
    String raw = product.sql("SELECT count(*) + 10 FROM _requests").get(0);
    serve =
        programs.joulebook(
            product,
            Stream.concat(
                    Stream.of(
                        "serve",
                        "--metrics-port",
                        metricsPort,
                        "--parallelism",
                        1,
                        "--savepoint",
                        savepoint),
                    Arrays.stream(clusters))
                .toArray());
    awaitReady();
    product.run("import", product.write("after.jsonl", Events.steady("after", 9000, "")));
    assertThat(product.sql("SELECT count(*) FROM _requests")).containsExactly(raw);
  }

  @Test
  void aClusterWithoutASlotToSettleInIsNamedAndWaitedFor() throws Exception {
    int rest = programs.jobManager();
    programs.taskManager();
    Await.until(() -> assertThat(Await.get(rest, "/overview")).contains("\"slots-total\":2"));
    serve("--kafka-port", TestBroker.freePort(), "--flink", "127.0.0.1:" + rest);
    awaitReady();
    try (Publisher publisher = new Publisher(product.served())) {
      publisher.send(Events.finished("r", 0));
      publisher.flush();
    }
    Await.until(() -> assertThat(programs.log("serve")).contains("has no free slot to settle in"));
    assertThatThrownBy(() -> Await.get(metricsPort, "/health")).hasMessageContaining("503");
    programs.taskManager();
    Await.until(
        () -> assertThat(product.sql("SELECT state FROM runs")).containsExactly("complete"));
    awaitReady();
  }

  @Test
  void theJobJarGivesTheSameFiguresOnAStandaloneCluster() throws Exception {
    int rest = programs.jobManager();
    programs.taskManager();
    programs.taskManager();
    awaitSlots(rest);
    Path events = product.write("all.jsonl", Events.varied(new Random(13), RUNS, 1500));
    assertThat(
            programs
                .joulebook(
                    product, "import", events, "--flink", "127.0.0.1:" + rest, "--parallelism", 4)
                .waitFor())
        .as(programs.log("import"))
        .isZero();
    assertThat(Await.get(rest, "/overview")).contains("\"jobs-finished\":4");
    Product local = new Product(product.folder.resolve("local"));
    local.run("import", events);
    assertThat(product.figures()).isNotEmpty().isEqualTo(local.figures());
  }

  @Test
  void aKilledImportShowsNoHalfRunAndCompletesWhenRunAgain() throws Exception {
    Path events = product.write("all.jsonl", Events.varied(new Random(14), 2, 20_000));
    Product whole = new Product(product.folder.resolve("whole"));
    whole.run("import", events);
    // While the archive job writes, and again once its files are in and the results are not.
    for (String moment : List.of("\\.scratch/.*/requests/.*", "tables/requests/.*")) {
      Process importing = programs.joulebook(product, "import", events);
      while (importing.isAlive() && !hasFile(moment)) {
        Thread.sleep(5);
      }
      Programs.kill(importing);
      assertThat(product.figures()).isIn(List.of(), whole.figures());
    }
    product.run("import", events);
    assertThat(product.figures()).isEqualTo(whole.figures());
  }

  @Test
  void compactingMayBeKilledAtAnyStep() throws Exception {
    Path events = product.write("all.jsonl", Events.varied(new Random(15), 2, 5000));
    product.run("import", events);
    product.run("import", events);
    List<String> figures = product.figures();
    for (String moment :
        List.of(
            "\\.scratch/.*/draft",
            "\\.scratch/.*/tables/.*-crc.*",
            "tables/requests/.*-crc.*",
            "tables/run_events/.*-crc.*")) {
      Process compacting = programs.joulebook(product, "compact");
      while (compacting.isAlive() && !hasFile(moment)) {
        Thread.onSpinWait();
      }
      Programs.kill(compacting);
      assertThat(product.figures()).isEqualTo(figures);
      assertThat(product.sql("SELECT count(*) FROM requests")).containsExactly("10000");
    }
    product.run("compact");
    assertThat(product.sql("SELECT count(*) FROM _requests")).containsExactly("10000");
    product.run("doctor");
  }

  private boolean hasFile(String pattern) {
    try (Stream<Path> files = Files.walk(product.warehouse)) {
      return files.anyMatch(file -> product.warehouse.relativize(file).toString().matches(pattern));
    } catch (IOException | UncheckedIOException changingUnderUs) {
      return false;
    }
  }

  /** Publishes runs that overlap in the log, with each fault before a seeded message. */
  private void publishThrough(Random random, int port, List<Await.Check> faults) throws Exception {
    List<String> events = Events.varied(random, RUNS, REQUESTS);
    IntStream.range(0, RUNS).forEach(run -> events.add(Events.end("r" + run, REQUESTS)));
    events.addAll(Events.traffic(random, REQUESTS));
    Collections.shuffle(events, random);
    List<Await.Check> order = new ArrayList<>(faults);
    Collections.shuffle(order, random);
    Iterator<Await.Check> next = order.iterator();
    Set<Integer> moments =
        random
            .ints(3, MESSAGES)
            .distinct()
            .limit(faults.size())
            .boxed()
            .collect(Collectors.toSet());
    try (Publisher publisher =
        new Publisher(
            new KafkaAddress("127.0.0.1:" + port, KafkaAccess.DEFAULT_TOPIC, null).access())) {
      for (int i = 0; i < MESSAGES; i++) {
        if (moments.contains(i)) {
          next.next().run();
        }
        publisher.send(
            String.join(
                    "\n",
                    events.subList(
                        i * events.size() / MESSAGES, (i + 1) * events.size() / MESSAGES))
                .getBytes(UTF_8));
        publisher.flush();
        // Spreads the messages, and so the faults, over many checkpoints.
        Thread.sleep(random.nextInt(900));
      }
    }
    Product calm = new Product(product.folder.resolve("calm"));
    calm.run("import", calm.write("all.jsonl", events));
    List<String> expected = calm.figures();
    try {
      Await.until(() -> assertThat(product.figures()).isEqualTo(expected));
      List<String> bills = ServiceTest.figures(calm);
      Await.until(() -> assertThat(ServiceTest.figures(product)).isEqualTo(bills));
    } catch (AssertionError stuck) {
      throw new AssertionError(programs.controllerStack(serve) + programs.logTails(), stuck);
    }
    // The raw tables too: exactly once, not just once after dropping duplicates.
    for (String table : List.of("requests", "_requests", "power_samples", "_power")) {
      Await.until(
          () ->
              assertThat(product.sql("FROM " + table + " ORDER BY ALL"))
                  .isEqualTo(calm.sql("FROM " + table + " ORDER BY ALL")));
    }
    assertThat(product.sql("SELECT DISTINCT state FROM runs")).containsExactly("complete");
    awaitReady();
  }

  private static void awaitSlots(int rest) throws Exception {
    Await.until(() -> assertThat(Await.get(rest, "/overview")).contains("\"slots-total\":4"));
  }

  private Path savepoint(int rest, String job) throws Exception {
    Path folder = product.folder.resolve("savepoints");
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:%d/jobs/%s/savepoints".formatted(rest, job)))
            .POST(
                HttpRequest.BodyPublishers.ofString(Json.write(Map.of("target-directory", folder))))
            .build();
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    assertThat(client.send(request, HttpResponse.BodyHandlers.ofString()).statusCode())
        .isEqualTo(202);
    Await.until(
        () ->
            assertThat(Disk.list(folder))
                .singleElement()
                .matches(taken -> Files.exists(taken.resolve("_metadata"))));
    return Disk.list(folder).get(0);
  }
}
