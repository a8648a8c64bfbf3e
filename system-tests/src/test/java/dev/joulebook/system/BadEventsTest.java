package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A bad input harms only itself. */
@Tag("system")
class BadEventsTest {
  private static final String ENERGY =
      "SELECT run, round(energy_wh, 6) FROM run_energy WHERE run = 'good'";

  private static void everyViewAnswers(Product product) {
    List<String> views = product.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal");
    assertThat(views).contains("curves", "fleet_bill", "set_aside");
    try (Database database = new Database(new Warehouse(product.warehouse))) {
      for (String view : views) {
        assertThat(database.query("SELECT max(hash(COLUMNS(*))) FROM " + view).rows())
            .as(view)
            .hasSize(1);
      }
    }
  }

  /** One try holds hundreds of cases, since a pipeline takes seconds to start. */
  @net.jqwik.api.Tag("system")
  @Property(seed = "13", tries = 1, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void extremeEventsLeaveANormalRunAndEveryViewAlone(@ForAll long seed) throws Exception {
    Product product = new Product(Product.sharedFolder("extreme"));
    ExtremeEvents extreme = new ExtremeEvents(new Random(seed));
    try (Serving serve = new Serving(product, "--silence", 1)) {
      serve.publish(IntStream.range(0, 600).mapToObj(extreme::next).flatMap(List::stream).toList());
      product.run(
          "import",
          product.write(
              "good.jsonl", Events.steady("good", 0, ""), Events.wall(-5, 105, t -> 360)));
      assertThat(product.sql(ENERGY)).containsExactly("good,10.0");
      Await.until(
          () ->
              assertThat(serve.metrics())
                  .contains("joulebook_unfinished_runs 0.0", "joulebook_unsettled_files 0.0"));
      assertThat(Await.get(serve.metricsPort, "/health")).startsWith("ok");
    }
    assertThat(product.number("SELECT count(*) FROM operating_points")).isGreaterThan(50);
    assertThat(product.sql("SELECT DISTINCT cause FROM set_aside"))
        .allMatch(cause -> cause.contains("after the year 2199"));
    assertThat(product.sql("SELECT run FROM operating_points WHERE window_end < window_start"))
        .isEmpty();
    assertThat(product.run("runs", "--format", "csv").out())
        .contains("␛[2J")
        .doesNotContain("\u001b");
    everyViewAnswers(product);
    product.run("fleet", "--month", "2000-01");
    product.run("curve", "extreme");
    product.run("report", "--out", product.folder.resolve("report.html"));

    // Retention turns results into events, which must be read back too.
    product.run("compact", "--keep-days", 1);
    product.run("recompute");
    assertThat(product.sql("SELECT DISTINCT cause FROM set_aside"))
        .allMatch(cause -> cause.contains("after the year 2199"));
    assertThat(product.sql(ENERGY)).containsExactly("good,10.0");
  }

  /** The last release wrote this folder from events-broken.jsonl, and could then not open it. */
  @Test
  void aWarehouseThatBadEventsBrokeOpensAgain(@TempDir Path folder) throws Exception {
    Product product = new Product(folder);
    product.copyWarehouse(
        Path.of(BadEventsTest.class.getResource("/warehouses/format-2-broken").toURI()));
    everyViewAnswers(product);
    assertThat(
            product.sql("SELECT team, output_tokens FROM fleet_bill WHERE model = 'm' ORDER BY 1"))
        .containsExactly("huge,", "t,500");
    assertThat(product.sql("SELECT DISTINCT output_tokens FROM usage WHERE team = 'huge'"))
        .containsExactly("" + Long.MAX_VALUE);

    product.run("recompute");

    assertThat(product.sql("SELECT run, round(energy_wh, 6) FROM run_energy ORDER BY 1"))
        .containsExactly("blank-host,10.0", "good,10.0");
    assertThat(product.number("SELECT round(sum(in_run_wh), 6) FROM fleet_energy")).isEqualTo(20);
    assertThat(product.sql("SELECT state FROM runs WHERE run = 'nul-host'"))
        .containsExactly("complete");
    assertThat(product.sql("SELECT run FROM set_aside ORDER BY 1"))
        .containsExactly("absurd-1", "absurd-2", "late");
    assertThat(product.sql("FROM operating_points SEMI JOIN set_aside USING (run)")).isEmpty();
    Product.Outcome doctor = product.attempt("doctor");
    assertThat(doctor.status()).isEqualTo(3);
    assertThat(doctor.out())
        .contains("run absurd-1 is set aside", "beyond the limit of 1e15", "amend started_at");

    product.run("amend", "late", "--start", "2026-03-02T10:00:00Z");
    assertThat(product.sql("SELECT run FROM set_aside ORDER BY 1"))
        .containsExactly("absurd-1", "absurd-2");
  }

  @Test
  void anUnreadableFileSetsAsideOnlyWhatNeedsIt(@TempDir Path folder) throws Exception {
    Product product = new Product(folder);
    int later = 5 * 86_400;
    product.run(
        "import",
        product.write(
            "wall.jsonl",
            Events.wall(-5, 105, t -> 360),
            Events.wall(later - 5, later + 105, t -> 360)));
    Warehouse warehouse = new Warehouse(product.warehouse);
    Path file = warehouse.path(warehouse.catalog().files(Table.POWER).get(0));
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, new byte[whole.length]);

    try (Serving serve = new Serving(product)) {
      product.run(
          "import",
          product.write(
              "runs.jsonl",
              Events.steady("hurt", 0, ""),
              Events.steady("good", later, ""),
              List.of(Events.wallAt(106, 360))));

      assertThat(product.sql(ENERGY)).containsExactly("good,10.0");
      assertThat(product.sql("SELECT DISTINCT run, host FROM set_aside ORDER BY 1"))
          .containsExactly("hurt,", ",h1");
      Await.until(
          () ->
              assertThat(serve.metrics())
                  .contains(
                      "joulebook_set_aside{kind=\"run\"} 1.0",
                      "joulebook_set_aside{kind=\"host_hour\"} 2.0",
                      "joulebook_ready 1.0"));
      assertThat(Await.get(serve.metricsPort, "/health"))
          .contains("run hurt is set aside", "2 host-hours of h1", file.getFileName().toString());

      Files.write(file, whole);
      assertThat(product.run("doctor").out()).contains("no problem found");
    }
    assertThat(product.number("SELECT round(sum(energy_wh), 6) FROM run_energy")).isEqualTo(20);
    assertThat(product.number("SELECT round(sum(in_run_wh), 6) FROM fleet_energy")).isEqualTo(20);
  }
}
