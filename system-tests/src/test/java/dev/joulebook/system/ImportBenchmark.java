package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.files.Disk;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Not a test: large imports, as whole processes. It needs {@code duckdb} on the PATH, and 25 GB of
 * disk.
 */
final class ImportBenchmark {
  private static final String TIMES =
      "i::VARCHAR AS id, "
          + Events.START
          + """
           + i * 20000000 AS sent_at, sent_at + 50000000 + (hash(i) % 400000000)::BIGINT AS first_token_at,
          (100 + hash(i, 1) % 900)::INTEGER AS input_tokens, if(hash(i, 2) % 50 = 0, 'error', 'ok') AS status,
          """;
  private static final String WITHOUT_GAPS =
      "first_token_at + (1000000000 + hash(i, 3) % 4000000000)::BIGINT AS ended_at, (10 + hash(i, 4) % 400)::INTEGER AS output_tokens";

  /** The least that anyone must do: store the rows, and take each group's percentiles. */
  private static final String DUCKDB_ALONE =
      """
      COPY (FROM read_json('events.jsonl')) TO 'alone.parquet' (COMPRESSION zstd);
      CREATE MACRO tails() AS [0.5, 0.9, 0.95, 0.99, 0.999];
      COPY (
        SELECT %s, quantile_cont(first_token_at - sent_at, tails()), quantile_cont(ended_at - sent_at, tails()),
          quantile_cont((ended_at - first_token_at) / (output_tokens - 1), tails())
        FROM 'alone.parquet' WHERE status = 'ok' GROUP BY ALL) TO 'latencies.parquet';
      """;

  private static final String GAPS_ALONE =
      "COPY (SELECT run, quantile_disc(gap, tails()) FROM (SELECT run, unnest(chunk_gaps_us) AS gap FROM 'alone.parquet' WHERE status = 'ok') GROUP BY run) TO 'gaps.parquet'";

  /** {@code columns} make row {@code i} of the file, and {@code view} must then count them all. */
  private record Input(String name, long rows, String columns, String alone, String view) {}

  private static final List<Input> INPUTS =
      List.of(
          withGaps("requests with 50 gaps each", 2_000_000, 10_000, 50),
          new Input(
              "requests without gaps",
              5_000_000,
              "'request' AS type, 'r' || i // 10000 AS run, " + TIMES + WITHOUT_GAPS,
              DUCKDB_ALONE.formatted("run"),
              "operating_points"),
          new Input(
              "calls",
              5_000_000,
              "'call' AS type, 's' || i % 20 AS service, 't' || hash(i) % 200 AS tenant, "
                  + TIMES
                  + WITHOUT_GAPS,
              DUCKDB_ALONE.formatted("service, ended_at // 3600000000000"),
              "service_points"));

  private final String launcher;
  private final Path folder;

  private ImportBenchmark(String launcher, Path folder) {
    this.launcher = launcher;
    this.folder = folder;
  }

  public static void main(String[] arguments) throws Exception {
    ImportBenchmark benchmark = new ImportBenchmark(arguments[0], Path.of(arguments[1]));
    for (Input input : INPUTS) {
      benchmark.race(input);
    }
    Input one = withGaps("requests of one run, with 3,800 gaps each", 350_000, 350_000, 3800);
    benchmark.generate(one, one.rows());
    Measured.report("%,d %s: %s", one.rows(), one.name(), benchmark.load(one, one.rows()));
    Files.delete(benchmark.folder.resolve("events.jsonl"));
  }

  private static Input withGaps(String name, long rows, int perRun, int gaps) {
    return new Input(
        name,
        rows,
        "'request' AS type, 'r' || i // %d AS run, ".formatted(perRun)
            + TIMES
            + """
            first_token_at + %1$d * 23000000::BIGINT AS ended_at, %1$d + 1 AS output_tokens,
            list_transform(range(%1$d), lambda g: (8000 + hash(i * %1$d + g) %% 30000)::INTEGER) AS chunk_gaps_us"""
                .formatted(gaps),
        DUCKDB_ALONE.formatted("run") + GAPS_ALONE,
        "operating_points WHERE itl_p99_ms > 0");
  }

  private void race(Input input) throws Exception {
    generate(input, input.rows());
    List<Measured> ours = new ArrayList<>();
    List<Measured> theirs = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      theirs.add(Measured.run(folder, "duckdb", "-c", input.alone()));
      ours.add(load(input, input.rows()));
    }
    double seconds = Measured.median(ours).seconds();
    Measured.report(
        "%,d %s: %s; DuckDB alone: %s; %.2f times",
        input.rows(),
        input.name(),
        Measured.median(ours),
        Measured.median(theirs),
        seconds / Measured.median(theirs).seconds());
    generate(input, 10 * input.rows());
    Measured large = load(input, 10 * input.rows());
    Measured.report("ten times as many: %s; %.1f times as long", large, large.seconds() / seconds);
  }

  private void generate(Input input, long rows) throws Exception {
    Files.deleteIfExists(folder.resolve("events.jsonl"));
    Measured.run(
        folder,
        "duckdb",
        "-c",
        "COPY (SELECT %s FROM range(%d) AS each(i)) TO 'events.jsonl' (FORMAT json)"
            .formatted(input.columns(), rows));
  }

  private Measured load(Input input, long rows) throws Exception {
    Path warehouse = folder.resolve("imported");
    Measured measured =
        Measured.run(folder, launcher, "import", "events.jsonl", "--warehouse", warehouse);
    try (Database database = new Database(new Warehouse(warehouse))) {
      assertThat(database.query("SELECT sum(attempts)::BIGINT FROM " + input.view()).rows())
          .containsExactly(List.of(rows));
    }
    Disk.deleteTree(warehouse);
    return measured;
  }
}
