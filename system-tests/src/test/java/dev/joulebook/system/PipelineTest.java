package dev.joulebook.system;

import static dev.joulebook.system.Events.json;
import static dev.joulebook.system.Events.steady;
import static dev.joulebook.system.Events.wall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.joulebook.cli.Main;
import dev.joulebook.files.Disk;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Through a real broker, Flink, Parquet and DuckDB. */
class PipelineTest {
  private static final String STANDING =
      "SELECT revision, energy_wh::DECIMAL(9,3), total_cost::DECIMAL(9,3), successful_tasks FROM runs JOIN operating_points USING (run) JOIN run_costs USING (run) LEFT JOIN run_energy USING (run)";

  private Product product;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    product = new Product(folder);
  }

  @Test
  void lateDataAndAmendmentsEachMakeARevision() throws IOException {
    Path events =
        product.write("run.jsonl", steady("r", 0, "'currency':'USD','accelerator_hour_price':36"));
    product.run("import", events);
    assertThat(product.sql(STANDING)).containsExactly("1,,1.000,10");

    product.run("import", "--power", product.write("wall.jsonl", wall(-5, 105, t -> 360)));
    assertThat(product.sql(STANDING)).containsExactly("2,10.000,1.000,10");

    product.run(
        "import",
        product.write(
            "verdicts.jsonl",
            List.of(json("'type':'verdict','run':'r','task':'3','passed':false"))));
    String headline = product.run("amend", "r", "--set", "accelerator_hour_price=72").out();
    assertThat(product.sql(STANDING)).containsExactly("4,10.000,2.000,9");
    assertThat(headline)
        .contains(
            "revision 4",
            "10 output tokens/s",
            "100 ms",
            "9 of 10 attempts",
            "1.111 Wh per successful task at wall (1.1 to 1.122)",
            "2,222 USD per million useful tokens");

    assertThat(product.run("import", events).err()).contains("no result changed");
    assertThat(product.sql(STANDING)).containsExactly("4,10.000,2.000,9");
    assertThat(product.sql("SELECT count(*) FROM requests")).containsExactly("10");

    List<String> figures = product.figures();
    Disk.deleteTree(product.warehouse.resolve("tables/results"));
    product.run("recompute");
    assertThat(product.figures()).isEqualTo(figures);
  }

  @Property(
      seed = "4",
      tries = 3,
      shrinking = net.jqwik.api.ShrinkingMode.OFF,
      edgeCases = net.jqwik.api.EdgeCasesMode.NONE)
  void shuffledDuplicatedSplitInputAtAnyParallelismGivesTheSameFigures(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 5) int parallelism) throws IOException {
    Path folder = Files.createTempDirectory("joulebook-test");
    try {
      Random random = new Random(seed);
      List<String> events = Events.varied(random, 3, 800);
      Product plain = new Product(folder.resolve("plain"));
      plain.run("import", plain.write("all.jsonl", events), "--parallelism", 1);

      events.addAll(events.stream().filter(event -> random.nextBoolean()).toList());
      Collections.shuffle(events, random);
      // Any event but a request may also come in a call of its own, before the rest.
      Map<Boolean, List<String>> early =
          events.stream()
              .collect(
                  Collectors.partitioningBy(
                      event -> !event.contains("\"request\"") && random.nextBoolean()));
      List<String> rest = early.get(false);
      int cut = 1 + random.nextInt(rest.size() - 1);
      Product mixed = new Product(folder.resolve("mixed"));
      mixed.run(
          "import", mixed.write("early.jsonl", early.get(true)), "--parallelism", parallelism);
      mixed.run(
          "import",
          mixed.write("a.jsonl", rest.subList(0, cut)),
          mixed.write("b.jsonl", rest.subList(cut, rest.size())),
          "--parallelism",
          parallelism);

      assertThat(plain.sql("SELECT count(wh_per_successful_task) FROM run_energy"))
          .containsExactly("3");
      assertThat(mixed.figures()).isEqualTo(plain.figures());
      assertThat(mixed.sql("FROM requests ORDER BY ALL"))
          .isEqualTo(plain.sql("FROM requests ORDER BY ALL"));
    } finally {
      Disk.deleteTree(folder);
    }
  }

  @Test
  void badLinesAreKeptAndConflictsResolveAlikeInViewsAndResults() throws IOException {
    List<String> odd =
        List.of(
            "{\"type\": \"request\", \"run\": \"r\", \"id",
            Events.request("r", 0, 0, 10, "'status':'error'"),
            Events.request("r", 1, 10, 20, "'status':'error'"));
    Product.Outcome outcome =
        product.run(
            "import",
            product.write(
                "run.jsonl",
                steady("r", 0, ""),
                odd,
                wall(0, 100, t -> 100),
                wall(0, 100, t -> 2 * t)));
    assertThat(outcome.err()).contains("rejected 1 line", "line 12");
    assertThat(product.sql("SELECT parse_filename(origin), line, code, run FROM rejects"))
        .containsExactly("run.jsonl,12,MALFORMED,r");
    assertThat(product.sql("SELECT code FROM run_flags ORDER BY code"))
        .containsExactly("CONFLICTING_EVENTS", "REJECTED_ROWS");
    assertThat(product.sql("SELECT count(*) FROM requests WHERE status = 'ok'"))
        .isEqualTo(product.sql("SELECT ok_requests FROM operating_points"));
    assertThat(product.number("SELECT sum(watts) - 150 FROM power_samples"))
        .isCloseTo(product.number("SELECT energy_wh * 3600 FROM run_energy"), within(1e-6));
  }

  @Test
  void halfARunShowsNoFiguresUntilTheRestComes() throws IOException {
    List<String> whole = steady("r", 0, "");
    assertThat(
            product
                .run(
                    "import",
                    product.write("half.jsonl", whole.subList(0, 6), List.of(Events.end("r", 10))))
                .out())
        .contains("incomplete", "Only 5 requests of 10");
    assertThat(product.figures()).hasSize(1).allMatch(row -> row.contains("INCOMPLETE_RUN"));
    product.run("import", product.write("whole.jsonl", whole));
    assertThat(
            product.sql(
                "SELECT state, revision, attempts FROM runs JOIN operating_points USING (run)"))
        .containsExactly("complete,2,10");
  }

  @Test
  void runsOnOneMeterAtOneTimeAreBothFlagged() throws IOException {
    product.run(
        "import",
        product.write(
            "runs.jsonl",
            steady("a", 0, ""),
            steady("b", 50, ""),
            steady("next", 150, ""),
            wall(-5, 255, t -> 1)));
    assertThat(product.sql("SELECT run FROM run_flags WHERE code = 'SHARED_METER' ORDER BY run"))
        .containsExactly("a", "b");
  }

  @Test
  void badInputIsOneLineAndStoresNothing() throws IOException {
    Path good = product.write("run.jsonl", steady("r", 0, ""));
    Map<String, Product.Outcome> refusals =
        Map.of(
            "notes.txt: not a known format",
                product.attempt(
                    "import", good, product.write("notes.txt", List.of("Remember the milk."))),
            "no such file", product.attempt("import", "absent.csv"),
            "did you mean accelerator_hour_price?",
                product.attempt("import", good, "--set", "accelerator_hour_prize=1"),
            "did you mean --strict?", product.attempt("import", good, "--stirct"),
            "Europe/Berlin", product.attempt("import", good, "--tz", "Europe/Berln"),
            "no run 'r'", product.attempt("amend", "r", "--set", "pue=1.2"));
    refusals.forEach(
        (cause, outcome) -> {
          assertThat(outcome.status()).isEqualTo(2);
          assertThat(outcome.out()).isEmpty();
          assertThat(outcome.err()).contains(cause).hasLineCount(1);
        });
    assertThat(product.warehouse).doesNotExist();
    assertThat(product.attempt("sql", "FROM run_energi").err())
        .contains("did you mean run_energy?");
  }

  @Test
  void aSecondWriterSaysWhyItWaits() throws Exception {
    Path events = product.write("run.jsonl", steady("r", 0, ""));
    CountDownLatch told = new CountDownLatch(1);
    StringWriter err =
        new StringWriter() {
          @Override
          public void write(String text, int from, int length) {
            if (text.contains("another joulebook command is writing")) {
              told.countDown();
            }
          }
        };
    WarehouseWriter first = WarehouseWriter.tryOpen(new Warehouse(product.warehouse)).orElseThrow();
    Future<Integer> second =
        CompletableFuture.supplyAsync(
            () ->
                Main.run(
                    new PrintWriter(new StringWriter()),
                    new PrintWriter(err),
                    product.arguments("import", events)));
    assertThat(told.await(2, TimeUnit.MINUTES)).isTrue();
    first.close();
    assertThat(second.get()).isZero();
    assertThat(product.sql("SELECT run FROM runs")).containsExactly("r");
  }

  @Test
  void theDemosPodsAreExportedToIceberg() throws IOException {
    Product demo = DemoWarehouse.product();
    assertThat(demo.run("export", "--iceberg", product.folder.resolve("lake")).out())
        .contains("holds: %d rows".formatted(demo.sql("SELECT holder FROM holds").size()));
  }

  @Test
  void theDemoIsLabelledAndItsViewsWorkAfterAMove() throws Exception {
    assertThat(DemoWarehouse.printed()).contains("SIMULATED");
    product.copyWarehouse(DemoWarehouse.product().warehouse);
    assertThat(product.run("fleet").out())
        .contains(
            "simulated-chat",
            "simulated-search",
            "simulated-research",
            "held by nobody",
            "held, and under 5% used",
            "market-based",
            "Simulated data is in these figures")
        .doesNotContain("Missing:");
    assertThat(product.run("show", "simulated-birch-c064").out())
        .contains("(simulated, complete, revision 1)", "Latency (ms)", "wall");
    assertThat(
            product
                .run("runs", "--format", "json")
                .out()
                .lines()
                .filter(line -> line.contains("\"simulated\":true")))
        .hasSize(14);
    Path moved = Files.move(product.warehouse, product.folder.resolve("moved"));
    try (Connection stock = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = stock.createStatement()) {
      statement.execute(
          "SET file_search_path = '" + moved + "';" + Files.readString(moved.resolve("views.sql")));
      ResultSet row =
          statement.executeQuery(
              """
              SELECT count(*), bool_and(simulated AND duration_s >= 600), sum(attempts) > sum(tasks), sum(attempts) = (SELECT count(*) FROM requests)
              FROM runs JOIN operating_points USING (run) JOIN run_energy USING (run) WHERE boundary = 'wall' AND wh_per_successful_task > 0
              """);
      row.next();
      assertThat(List.of(row.getInt(1), row.getBoolean(2), row.getBoolean(3), row.getBoolean(4)))
          .containsExactly(14, true, true, true);
    }
  }
}
