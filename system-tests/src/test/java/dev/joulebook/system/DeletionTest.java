package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.table.Table;
import dev.joulebook.server.cluster.TestBroker;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class DeletionTest {
  private static final String RUNS =
      "SELECT run, attempts, round(energy_wh, 6) FROM runs LEFT JOIN operating_points USING (run) LEFT JOIN run_energy USING (run) ORDER BY 1";

  @TempDir Path folder;

  @Test
  void noRebuildBringsARunBack() throws IOException {
    Product product = new Product(folder);
    Path events =
        product.write("r.jsonl", Events.steady("r", 0, ""), Events.wall(-5, 105, t -> 360));
    product.run("import", events);
    product.run("delete", "r");

    Files.delete(product.warehouse.resolve("warehouse.json"));
    product.run("recompute");

    assertThat(product.sql(RUNS)).isEmpty();
    assertThat(product.number("SELECT sum(in_run_wh) FROM fleet_energy")).isZero();
    product.run("import", events);
    assertThat(product.sql(RUNS)).containsExactly("r,10,10.0");
  }

  @Test
  void noReplayBringsARunBackAndItsNameCanBeUsedAgain() throws Exception {
    Product product = new Product(folder.resolve("first"));
    int port = TestBroker.freePort();
    List<Object> cluster = List.of("--kafka", "127.0.0.1:" + port);
    List<String> expected = List.of("again,4,4.0", "kept,10,10.0");
    try (TestBroker unused = new TestBroker(folder.resolve("kafka"), port, Map.of())) {
      try (ServeThread serve = new ServeThread(product, cluster)) {
        product.run(
            "import",
            product.write(
                "all.jsonl",
                Events.wall(-5, 305, t -> 360),
                Events.steady("gone", 0, ""),
                Events.steady("again", 100, ""),
                Events.steady("kept", 200, "")));
        product.run("delete", "gone");
        product.run("delete", "again");
        // The very same events, with fewer of them.
        product.run(
            "import", product.write("again.jsonl", Events.steady("again", 100, "").subList(0, 5)));
        assertThat(product.sql(RUNS)).isEqualTo(expected);
      }

      // With the catalog go its offsets, so the topic is read from its start.
      Files.delete(product.warehouse.resolve("warehouse.json"));
      Product fresh = new Product(folder.resolve("second"));
      for (Product reader : List.of(product, fresh)) {
        try (ServeThread serve = new ServeThread(reader, cluster)) {
          // An import ends only once all that was published before it is archived.
          reader.run("import", reader.write("mark.jsonl", List.of(Events.wallAt(400, 360))));
          Await.until(() -> assertThat(reader.sql(RUNS)).isEqualTo(expected));
          Await.until(
              () ->
                  assertThat(reader.number("SELECT round(sum(in_run_wh), 6) FROM fleet_energy"))
                      .isEqualTo(14));
        }
      }
    }
  }

  @Test
  void otherHostsHoursAreStillSettled() throws IOException {
    Product product = new Product(folder);
    product.run(
        "import",
        product.write("r.jsonl", Events.steady("r", 0, ""), Events.wall(-5, 105, t -> 360)));
    Product other = new Product(folder.resolve("other"));
    other.run(
        "import",
        other.write(
            "h2.jsonl",
            Events.wall(0, 100, t -> 720).stream().map(line -> line.replace("h1", "h2")).toList()));
    // As a serve leaves them that stops between a reading's runs and its hours.
    Warehouse source = new Warehouse(other.warehouse);
    TableFile readings = source.catalog().files(Table.POWER).get(0);
    Warehouse warehouse = new Warehouse(product.warehouse);
    Files.copy(source.path(readings), warehouse.path(readings));
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow()) {
      writer.markSettled(List.of(readings), List.of(Events.START));
    }

    product.run("delete", "r");

    assertThat(
            product.sql(
                "SELECT host, round(sum(energy_wh), 6), sum(in_run_wh) FROM fleet_energy GROUP BY 1 ORDER BY 1"))
        .containsExactly("h1,11.0,0.0", "h2,20.0,0.0");
  }

  @Test
  void aFileThatReadsDifferentlyReplacesItsRunAndOneThatDoesNotIsNotStoredAgain()
      throws IOException {
    Product product = new Product(folder);
    Path table =
        product.write(
            "load.csv",
            List.of(
                "sent_at,ended_at,output_tokens", "2026-03-02 11:00:00,2026-03-02 11:01:40,100"));
    Path wall = product.write("wall.jsonl", Events.wall(-5, 105, t -> 360));
    product.run("import", table, wall, "--tz", "UTC", "--set", "hosts=h1");
    String run = product.sql("SELECT run FROM runs").get(0);
    product.run("amend", run, "--set", "kwh_price=100");
    assertThat(product.sql("FROM run_energy")).isEmpty();

    assertThat(product.run("import", table, "--tz", "Europe/Berlin").err())
        .contains("replaces what was stored of " + run);

    assertThat(
            product.sql(
                "SELECT run, revision, attempts, round(total_cost, 6) FROM runs JOIN operating_points USING (run) JOIN run_costs USING (run)"))
        .containsExactly(run + ",3,1,1.0");
    Catalog before = new Warehouse(product.warehouse).catalog();
    assertThat(
            product.run("import", table, wall, "--tz", "Europe/Berlin", "--set", "hosts=h1").err())
        .contains("no result changed");
    assertThat(new Warehouse(product.warehouse).catalog().files()).isEqualTo(before.files());
    product.run("doctor");
  }
}
