package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.files.Disk;
import dev.joulebook.warehouse.query.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** pyiceberg, in the Python that PYICEBERG names, reads what export and serve write. */
@Tag("system")
class IcebergTest {
  @TempDir Path folder;

  /** Compares every table with its view, and returns a line with each one's count of rows. */
  private List<String> compare(Product product, Object lake, Map<String, String> environment)
      throws Exception {
    Path copies = Files.createTempDirectory(folder, "views");
    product.run(
        "sql",
        Views.publicNames().stream()
            .map(view -> "COPY (FROM %s) TO '%s/%1$s.parquet'".formatted(view, copies))
            .collect(joining("; ")));
    Path errors = copies.resolve("errors");
    ProcessBuilder python =
        new ProcessBuilder(
                System.getenv().getOrDefault("PYICEBERG", "python3"),
                Path.of(IcebergTest.class.getResource("/compare-iceberg.py").toURI()).toString(),
                copies.toString(),
                lake.toString())
            .redirectError(errors.toFile());
    python.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    python.environment().putAll(environment);
    Process reading = python.start();
    List<String> counts =
        new String(reading.getInputStream().readAllBytes(), UTF_8).lines().toList();
    assertThat(reading.waitFor()).as(Files.readString(errors)).isZero();
    assertThat(counts).hasSameSizeAs(Views.publicNames());
    return counts;
  }

  private Product twoDays(String name) throws IOException {
    Product product = new Product(folder.resolve(name));
    product.run(
        "import",
        product.write(
            "runs.jsonl",
            Events.steady("first", 0, "'currency':'USD','accelerator_hour_price':2"),
            Events.wall(-5, 105, second -> 400),
            Events.steady("second", 86_400, ""),
            Events.wall(86_395, 86_505, second -> 500)));
    return product;
  }

  @Test
  void theDemosTablesEqualItsViews() throws Exception {
    Product demo = DemoWarehouse.product();
    Path lake = folder.resolve("the lake");
    demo.run("export", "--iceberg", lake);
    assertThat(compare(demo, lake, Map.of())).contains("runs 14");
    assertThat(demo.run("export", "--iceberg", lake).out()).contains("none changed");

    Files.delete(Disk.list(lake.resolve("usage/data")).get(0));
    Product.Outcome damaged = demo.attempt("export", "--iceberg", lake);
    assertThat(damaged.status()).isEqualTo(1);
    assertThat(damaged.err()).contains("is missing; delete " + lake.resolve("usage"));
    Disk.deleteTree(lake.resolve("usage"));
    assertThat(demo.run("export", "--iceberg", lake).out()).contains("usage: ", "1 changed");
  }

  @Test
  void serveOutlivesAFailureAndFollowsARevisionAndADeletion() throws Exception {
    Product product = twoDays("served");
    Path lake = Files.createDirectories(folder.resolve("lake"));
    Path obstacle = Files.writeString(lake.resolve("notes.txt"), "");
    try (ServeThread serve =
        new ServeThread(
            product,
            List.of("--read-only", "--sql-port", 0),
            "--iceberg",
            lake,
            "--iceberg-every",
            1,
            "--iceberg-keep",
            0,
            "--log-level",
            "debug")) {
      Await.until(() -> assertThat(serve.log.toString()).contains("tried again", "notes.txt"));
      Files.delete(obstacle);
      Await.until(() -> assertThat(serve.log.toString()).contains("are current"));
      Product.Outcome remote = product.through(serve.url()).attempt("export", "--iceberg", lake);
      assertThat(remote.status()).isEqualTo(2);
      assertThat(remote.err()).contains("needs the warehouse", "serve --iceberg");
      product.run("amend", "first", "--set", "accelerator_hour_price=10");
      product.run("delete", "second");
      Await.until(() -> assertThat(serve.log.toString()).contains("table requests: 10 rows"));
    }
    // Finishes the export that the stop may have cut short.
    product.run("export", "--iceberg", lake, "--iceberg-keep", 0);
    assertThat(compare(product, lake, Map.of())).contains("runs 1", "requests 10");
    assertThat(Disk.list(lake.resolve("requests/data"))).hasSize(1);
    assertThat(Disk.list(lake.resolve("request_energy/data"))).hasSize(1);
  }

  @Test
  void tablesGoToS3WithOrWithoutARestCatalog() throws Exception {
    Product product = twoDays("s3");
    try (SeaweedFs store = new SeaweedFs(folder.resolve("store"))) {
      store.shell("s3tables.bucket -create -name tables -account 000000000000");
      Path config =
          product.write(
              "catalog.properties",
              List.of(
                  "warehouse=s3://tables/",
                  "prefix=tables",
                  "rest.auth.type=sigv4",
                  "rest.auth.sigv4.delegate-auth-type=none",
                  "rest.signing-name=s3"));
      Object[] plain = {"export", "--iceberg", "s3://lake/plain", "--iceberg-keep", 0};
      Object[] registered = {
        "export",
        "--iceberg",
        "s3://tables/joulebook",
        "--iceberg-keep",
        0,
        "--iceberg-catalog",
        store.icebergCatalog(),
        "--iceberg-catalog-config",
        config
      };
      product.run(plain);
      product.run(registered);
      product.run("delete", "second");
      assertThat(product.run(plain).out()).contains("requests: 10 rows; wrote 0 files");
      assertThat(product.run(registered).out()).contains("requests: 10 rows; wrote 0 files");
      assertThat(product.run(registered).out()).contains("none changed");

      assertThat(compare(product, "s3://lake/plain", store.environment())).contains("runs 1");
      Map<String, String> withCatalog = new HashMap<>(store.environment());
      withCatalog.put("ICEBERG_CATALOG", store.icebergCatalog());
      assertThat(compare(product, "joulebook", withCatalog)).contains("runs 1");
    }
  }
}
