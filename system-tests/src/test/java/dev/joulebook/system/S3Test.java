package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.files.Disk;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.cluster.TestBroker;
import dev.joulebook.storage.FolderStorage;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.LockLostException;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A warehouse on a real SeaweedFS. */
@Tag("system")
class S3Test {
  private static SeaweedFs store;

  @TempDir Path folder;
  private final String location = "s3://lake/team a/" + UUID.randomUUID();

  @BeforeAll
  static void start(@TempDir Path data) throws Exception {
    store = new SeaweedFs(data);
  }

  @AfterAll
  static void stop() {
    store.close();
  }

  private static Product.Outcome copy(Object from, Object to) {
    return Product.execute("copy", from.toString(), to.toString());
  }

  private static List<String> cachedTables() throws IOException {
    return new FolderStorage(store.cache())
        .list("").stream()
            .filter(file -> file.key().endsWith(".parquet"))
            .map(file -> file.key().replaceFirst(".*/tables/(\\w+)/.*", "$1"))
            .distinct()
            .toList();
  }

  @Test
  void aWarehouseMovesToS3AndBackAndWorksThere() throws Exception {
    Product local = new Product(folder.resolve("local"));
    local.run("import", local.write("all.jsonl", Events.varied(new Random(1), 2, 50)));
    assertThat(copy(local.warehouse, location).status()).isZero();

    Product remote = new Product(folder.resolve("remote"), location);
    Disk.deleteTree(store.cache());
    assertThat(remote.figures()).isNotEmpty().isEqualTo(local.figures());
    remote.run("sql", "SHOW TABLES");
    remote.run("runs");
    assertThat(cachedTables()).containsExactly("results");
    remote.run("show", "r0");
    assertThat(cachedTables()).containsExactly("requests", "results");
    assertThat(remote.sql("SELECT count(*) FROM requests")).containsExactly("100");

    for (Product product : List.of(local, remote)) {
      Disk.deleteTree(store.cache());
      product.run("amend", "r0", "--set", "kwh_price=9");
      product.run("delete", "r1");
      product.run("compact");
    }
    assertThat(remote.run("doctor").out()).contains("no problem found");
    assertThat(copy(local.warehouse, location).err()).contains("written to");

    Product back = new Product(folder.resolve("back"));
    assertThat(copy(location, back.warehouse).status()).isZero();
    assertThat(back.figures()).isEqualTo(local.figures());
    assertThat(back.sql("FROM fleet_energy ORDER BY ALL"))
        .isEqualTo(local.sql("FROM fleet_energy ORDER BY ALL"));
  }

  @Test
  void ofControllersThatRaceOneGetsTheWarehouse() throws Exception {
    int racers = 4;
    ExecutorService threads = Executors.newFixedThreadPool(racers);
    try {
      // For a lease that does not exist yet, and for one that was released.
      for (int round = 0; round < 2; round++) {
        CyclicBarrier start = new CyclicBarrier(racers);
        Callable<Optional<WarehouseWriter>> racer =
            () -> {
              Warehouse warehouse = Warehouse.at(location);
              start.await();
              return WarehouseWriter.tryOpen(warehouse);
            };
        List<WarehouseWriter> winners = new ArrayList<>();
        for (Future<Optional<WarehouseWriter>> each :
            threads.invokeAll(Collections.nCopies(racers, racer))) {
          each.get().ifPresent(winners::add);
        }
        assertThat(winners).hasSize(1);
        winners.get(0).close();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aControllerThatWakesAfterLosingItsLeaseCommitsNothing() throws Exception {
    Warehouse warehouse = Warehouse.at(location);
    WarehouseWriter sleeper = WarehouseWriter.tryOpen(warehouse).orElseThrow();
    try (sleeper) {
      sleeper.commit(scratch -> stageReject(sleeper, scratch, "before"));
      // As if it had run out.
      warehouse.storage().delete(List.of(".lock"));
      try (WarehouseWriter next = WarehouseWriter.tryOpen(Warehouse.at(location)).orElseThrow()) {
        Path underWay = next.scratch();
        stageReject(next, underWay, "after");

        assertThatThrownBy(
                () ->
                    sleeper.replace(
                        scratch -> {
                          stageReject(sleeper, scratch, "late");
                          return sleeper.catalog().files(Table.REJECTS);
                        }))
            .isInstanceOf(LockLostException.class);
        sleeper.close();
        assertThat(WarehouseWriter.tryOpen(warehouse)).isEmpty();
        next.commit(underWay);
      }
    }
    WarehouseWriter.tryOpen(warehouse).orElseThrow().close();
    assertThat(new Product(folder, location).sql("SELECT run FROM rejects ORDER BY 1"))
        .containsExactly("after", "before");
    assertThat(warehouse.storage().list(".scratch")).isEmpty();
  }

  private static void stageReject(WarehouseWriter writer, Path scratch, String run)
      throws IOException {
    try (TableFiles files =
        new TableFiles(writer.warehouse().storage(), writer.staging(scratch).key())) {
      files.write("rejects", new Reject(run, "file", 1, "MALFORMED", "", run));
      files.store();
    }
  }

  @Test
  void aConditionalWriteWhoseAnswerWasLostCanBeRepeated() throws IOException {
    Storage storage = Storage.at(location);
    String first = storage.replace("head", null, "1").orElseThrow();
    String second = storage.replace("head", first, "2").orElseThrow();

    assertThat(storage.replace("head", first, "2")).contains(second);
    assertThat(storage.replace("head", first, "3")).isEmpty();
    assertThat(storage.replace("head", null, "4")).isEmpty();
    assertThat(storage.readText("head")).contains("2");
  }

  @Test
  void aLargeFileIsStoredInPartsAndMayBeMovedTwice() throws IOException {
    Storage storage = Storage.at(location);
    byte[] bytes = new byte[9 << 20];
    new Random(2).nextBytes(bytes);
    storage.put(Map.of("staged/large", Files.write(storage.draft("staged/large"), bytes)));
    storage.move(Map.of("staged/large", "large"));
    storage.move(Map.of("staged/large", "large"));

    assertThat(storage.download("large", folder.resolve("large"))).isTrue();
    assertThat(folder.resolve("large")).hasBinaryContent(bytes);
    assertThat(storage.list("")).extracting(Storage.Entry::key).containsExactly("large");
  }

  @Test
  void aStoreThatIgnoresConditionsIsRefused() throws Exception {
    Map<String, byte[]> objects = new ConcurrentHashMap<>();
    HttpServer careless =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    careless.createContext(
        "/",
        exchange -> {
          try (exchange) {
            if (exchange.getRequestMethod().equals("PUT")) {
              objects.put(
                  exchange.getRequestURI().getPath(), exchange.getRequestBody().readAllBytes());
              exchange.getResponseHeaders().add("ETag", "\"" + UUID.randomUUID() + "\"");
              exchange.sendResponseHeaders(200, -1);
            } else {
              exchange.sendResponseHeaders(404, 0);
              exchange
                  .getResponseBody()
                  .write("<Error><Code>NoSuchKey</Code></Error>".getBytes(UTF_8));
            }
          }
        });
    careless.start();
    try {
      assertThat(
              failureWith(
                  "aws.endpointUrlS3",
                  "http://127.0.0.1:" + careless.getAddress().getPort(),
                  "s3://lake/w"))
          .contains("ignores conditional writes");
      assertThat(objects).containsOnlyKeys("/lake/w/.lock");
    } finally {
      careless.stop(0);
    }
  }

  @Test
  void wrongSettingsAreNamedWithoutTheSecret() throws IOException {
    assertThat(failureWith("aws.secretAccessKey", SeaweedFs.SECRET + "x", location))
        .contains("AWS_SECRET_ACCESS_KEY");
    assertThat(failureWith("aws.accessKeyId", "nobody", location)).contains("AWS_ACCESS_KEY_ID");
    assertThat(failureWith("aws.region", "us-east-1", "s3://pond/w"))
        .contains("create the bucket pond");
    assertThat(
            failureWith("aws.endpointUrlS3", "http://127.0.0.1:" + TestBroker.freePort(), location))
        .contains("no answer from the store at 127.0.0.1:");
    assertThat(new Product(folder, "s3://pond/w").attempt("runs").err())
        .contains("create the bucket pond");
  }

  /** What a command that writes says, with one of AWS's settings changed. */
  private String failureWith(String property, String value, String warehouse) throws IOException {
    Product product = new Product(folder, warehouse);
    String usual = System.setProperty(property, value);
    try {
      Product.Outcome outcome = product.attempt("serve", "--metrics-port", 0, "--sql-port", 0);
      assertThat(outcome.status()).isNotZero();
      assertThat(outcome.err()).doesNotContain(SeaweedFs.SECRET);
      return outcome.err();
    } finally {
      System.setProperty(property, usual);
    }
  }
}
