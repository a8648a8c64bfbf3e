package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.FieldIds;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.RetentionPlan;
import dev.joulebook.warehouse.maintenance.RowRemoval;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class UpkeepTest {
  private static final String PRICES =
      "'currency':'USD','accelerator_hour_price':36,'kwh_price':100,'output_price_per_million':1000,'slo_e2e_ms':20000";

  @TempDir Path folder;

  private static List<Path> files(Product product, String table) {
    Warehouse warehouse = new Warehouse(product.warehouse);
    return warehouse.catalog().files().stream()
        .map(warehouse::path)
        .filter(path -> path.toString().contains("/tables/" + table + "/"))
        .toList();
  }

  private static List<String> everything(Product product) {
    return Stream.concat(
            product.figures().stream(),
            Stream.of("requests", "power_samples", "rejects", "fleet_energy", "request_energy")
                .flatMap(view -> product.sql("FROM " + view + " ORDER BY ALL").stream()))
        .toList();
  }

  @Test
  void compactingDropsRepeatsAndChangesNothing() throws IOException {
    Product product = new Product(folder);
    List<String> events = new ArrayList<>(Events.varied(new Random(1), 2, 50));
    // Two that conflict must both stay, or their flag would go.
    events.add(Events.wallAt(50, 1));
    Path file = product.write("all.jsonl", events);
    product.run("import", file);
    product.run("import", file, "--set", "accelerator_hour_price=3");
    List<String> before = everything(product);
    Path orphan =
        Files.writeString(
            files(product, "requests").get(0).resolveSibling(".part-a.parquet.inprogress.1"), "");
    Files.setLastModifiedTime(orphan, FileTime.from(Instant.now().minusSeconds(7200)));

    assertThat(product.run("compact").out()).contains("1 unfinished file");

    assertThat(
            product.sql(
                "SELECT (SELECT count(*) FROM _requests), (SELECT count(*) FROM _power), (SELECT count(*) FROM _request_shares)"))
        .containsExactly("100,212,100");
    assertThat(files(product, "requests")).hasSize(1);
    assertThat(
            product.sql(
                "SELECT field_id FROM parquet_schema('%s') WHERE name = 'run'"
                    .formatted(files(product, "results").get(0))))
        .containsExactly("" + FieldIds.of("run"));
    assertThat(product.run("recompute").err()).contains("no result changed");
    assertThat(everything(product)).isEqualTo(before);
    assertThat(product.run("doctor").out()).contains("no problem found");

    // A byte that changes in a merged file is found, though DuckDB wrote no page checksums.
    Path merged = files(product, "requests").get(0);
    damage(merged);
    Product.Outcome doctor = product.attempt("doctor");
    assertThat(doctor.status()).isEqualTo(3);
    assertThat(doctor.out())
        .contains(merged.getFileName() + " is damaged", "no longer has all events of r0, r1");
    assertThat(product.sql("SELECT count(*) FROM power_samples")).containsExactly("211");

    product.run("import", file);
    damage(files(product, "results").get(0));
    assertThat(product.attempt("doctor").out()).contains("its results were computed again");
    assertThat(everything(product)).isEqualTo(before);
    product.run("doctor");
  }

  @Test
  void serveJoinsAPastMonthsReadingsAndEachDayIsStillFound() throws Exception {
    Product product = new Product(folder);
    LocalDate first = LocalDate.now(ZoneOffset.UTC).minusMonths(3).withDayOfMonth(5);
    int noon = (int) (first.toEpochDay() * 86_400 + 43_200 - Events.START / Times.SECOND);
    List<String> readings =
        IntStream.of(0, 1, 9, 40)
            .mapToObj(
                day ->
                    Events.wall(
                        noon + day * 86_400 - 5, noon + day * 86_400 + 105, t -> 360 * (day + 1)))
            .flatMap(List::stream)
            .toList();
    Path log = product.write("wall.jsonl", readings);
    product.run("import", log);
    List<String> before = everything(product);
    try (Serving unused = new Serving(product)) {
      Await.until(() -> assertThat(files(product, "power")).hasSize(2));
    }
    assertThat(everything(product)).isEqualTo(before);

    // A later day of the joined file serves a new run, and the hours that are settled again.
    for (Path file : files(product, "host_hours")) {
      Files.delete(file);
    }
    product.run("import", log, product.write("r.jsonl", Events.steady("r", noon + 9 * 86_400, "")));
    assertThat(product.number("SELECT round(energy_wh, 6) FROM run_energy")).isEqualTo(100);
    assertThat(product.number("SELECT round(sum(energy_wh), 6) FROM fleet_energy"))
        .isEqualTo(11 * (1 + 2 + 10 + 41));

    product.run("compact");
    assertThat(product.number("SELECT count(*) FROM _power")).isEqualTo(readings.size());

    product.run(
        "compact",
        "--keep-days",
        LocalDate.now(ZoneOffset.UTC).toEpochDay() - first.toEpochDay() - 5);
    assertThat(product.sql("SELECT DISTINCT watts FROM power_samples ORDER BY 1"))
        .containsExactly("3600.0", "14760.0");
    product.run("recompute");
    assertThat(product.number("SELECT round(energy_wh, 6) FROM run_energy")).isEqualTo(100);
    product.run("doctor");
  }

  private static void damage(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[40] ^= 1;
    Files.write(file, bytes);
  }

  @Test
  void aRunDeletedThroughServeIsGoneAndItsNameIsFree() throws Exception {
    Product product = new Product(folder);
    Path wall =
        product.write("wall.jsonl", Events.wall(-5, 305, t -> 360), Events.steady("kept", 200, ""));
    try (Serving unused = new Serving(product)) {
      product.run(
          "import",
          wall,
          product.write(
              "wrong.jsonl",
              Events.steady("r", 0, ""),
              List.of("{\"type\":\"request\",\"run\":\"r\"}")));
      assertThat(product.number("SELECT round(sum(in_run_wh), 6) FROM fleet_energy")).isEqualTo(20);
      assertThat(product.attempt("delete", "rr").err()).contains("did you mean r?");

      product.run("delete", "r");

      for (String table :
          List.of("_requests", "_run_events", "_rejects", "_results", "_request_shares")) {
        assertThat(product.sql("SELECT count(*) FROM " + table + " WHERE run = 'r'"))
            .as(table)
            .containsExactly("0");
      }
      assertThat(product.number("SELECT round(sum(in_run_wh), 6) FROM fleet_energy")).isEqualTo(10);
      product.run("import", product.write("right.jsonl", Events.steady("r", 50, "")));
      product.run("compact");
      assertThat(
              product.sql(
                  "SELECT run, revision, round(energy_wh, 6) FROM runs JOIN run_energy USING (run) ORDER BY 1"))
          .containsExactly("kept,1,10.0", "r,1,10.0");
    }
  }

  @Test
  void pruningFreezesResultsAndAnAmendmentThenOnlyReprices() throws IOException {
    Product product = new Product(folder);
    double recent = Math.rint(Events.now()) - 7200;
    product.run(
        "import",
        product.write(
            "all.jsonl",
            Events.steady("old", 0, PRICES),
            Events.wall(-5, 105, t -> 360),
            Events.steady("new", recent, "")));
    String results =
        "SELECT * EXCLUDE (revision) FROM runs LEFT JOIN operating_points USING (run) LEFT JOIN run_energy USING (run) LEFT JOIN run_costs USING (run) ORDER BY run";
    List<String> before = product.sql(results);
    List<String> fleet = product.sql("FROM fleet_energy ORDER BY ALL");
    List<String> timeline = product.sql("FROM timeline ORDER BY ALL");

    assertThat(product.run("compact", "--keep-days", 30).out()).contains("froze 1 run");

    assertThat(product.sql("SELECT DISTINCT run FROM requests")).containsExactly("new");
    assertThat(product.sql("FROM power_samples")).isEmpty();
    // Even without its result files, the archive holds what the frozen run needs.
    for (Path file : files(product, "results")) {
      Files.delete(file);
    }
    product.run("recompute");
    assertThat(product.sql(results)).isEqualTo(before);
    assertThat(product.sql("FROM timeline ORDER BY ALL")).isEqualTo(timeline);

    assertThat(
            product.sql(
                "SELECT count(*), count(useful_tokens_per_s_mean) FROM curve_points({run: 'old'}, slo := {e2e_ms: 99000})"))
        .as(
            "without its requests it cannot be judged again, and must not pass for a run with no success")
        .containsExactly("1,0");
    assertThat(product.run("curve", "--where", "run=old", "--slo", "e2e_ms=99000").out())
        .contains("Retention has pruned");

    product.run(
        "amend",
        "old",
        "--set",
        "accelerator_hour_price=72",
        "--set",
        "pue=1.5",
        "--set",
        "slo_e2e_ms=1");
    assertThat(
            product.sql(
                "SELECT successful_tasks, slo_e2e_ms, energy_boundary, round(total_cost, 9) FROM runs JOIN operating_points USING (run) JOIN run_costs USING (run) WHERE run = 'old'"))
        .containsExactly("10,20000.0,facility," + (2 + 1.5 + 1));
    assertThat(product.sql("SELECT message FROM run_flags WHERE code = 'FROZEN'").get(0))
        .contains("slo_e2e_ms has no effect");
    assertThat(
            product.run("import", product.write("late.jsonl", Events.wall(50, 60, t -> 1))).err())
        .contains("were pruned");
    assertThat(product.sql("FROM fleet_energy ORDER BY ALL")).isEqualTo(fleet);
    product.run("doctor");
  }

  @Test
  void retentionSparesABackfillUntilItIsSettledAndALaterOneCountsWhole() throws Exception {
    Product product = new Product(folder);
    String energy = "SELECT round(sum(energy_wh), 6) FROM fleet_energy";
    int nextDay = 86_400;
    product.run(
        "import",
        product.write(
            "old.jsonl",
            Events.wall(0, 50, t -> 360),
            Events.wall(nextDay, nextDay + 100, t -> 360)));
    Product other = new Product(folder.resolve("other"));
    other.run("import", other.write("rest.jsonl", Events.wall(51, 100, t -> 360)));
    Warehouse source = new Warehouse(other.warehouse);
    TableFile rest = source.catalog().files(Table.POWER).get(0);
    Warehouse warehouse = new Warehouse(product.warehouse);
    // The archive job commits it between retention's catching up and its pruning.
    Files.copy(source.path(rest), warehouse.path(rest));
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
        Database database = new Database(warehouse)) {
      RetentionPlan plan = RetentionPlan.of(LocalDate.of(2026, 6, 1), Set.of(), database);
      writer.freeze(plan);
      writer.replace(scratch -> new RowRemoval(database).of(plan, scratch).replaced());
    }
    assertThat(product.number("SELECT count(*) FROM power_samples")).isEqualTo(101);

    product.run(
        "import", product.write("half.jsonl", Events.wall(-nextDay, 50 - nextDay, t -> 360)));
    assertThat(product.number(energy)).isEqualTo(10 + 10 + 5);
    product.run(
        "import",
        product.write("other-half.jsonl", Events.wall(51 - nextDay, 100 - nextDay, t -> 360)));
    assertThat(product.number(energy)).isEqualTo(30);
  }
}
