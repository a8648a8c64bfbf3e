package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Not a test: recompute of a large fleet on one TaskManager and on two, each pinned to a core. */
final class RecomputeBenchmark {
  private static final int HOSTS = 200;
  private static final int GPUS_PER_HOST = 8;
  private static final int SECONDS_APART = 10;
  private static final int DAYS = Integer.getInteger("days", 8);
  private static final int HOSTS_PER_FILE = 25;
  private static final int REPEATS = Integer.getInteger("repeats", 3);

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createDirectories(Path.of(arguments[1], "recompute"));
    Warehouse warehouse = new Warehouse(folder.resolve("fleet"));
    storeReadings(warehouse);
    try (Programs programs = new Programs(folder)) {
      int rest = programs.jobManager(1);
      double[] medians = new double[2];
      for (int cores = 1; cores <= 2; cores++) {
        programs.taskManagerOn(cores - 1);
        String slots = "\"slots-total\":" + cores;
        Await.until(() -> assertThat(Await.get(rest, "/overview")).contains(slots));
        double[] seconds = new double[REPEATS];
        for (int i = 0; i < REPEATS; i++) {
          seconds[i] = recompute(arguments[0], warehouse, rest, cores);
        }
        Arrays.sort(seconds);
        medians[cores - 1] = seconds[REPEATS / 2];
        Measured.report(
            "%d TaskManagers: %.1f s (%.1f to %.1f)",
            cores, seconds[REPEATS / 2], seconds[0], seconds[REPEATS - 1]);
      }
      Measured.report(
          "%,d readings: two are %.2f times as fast as one",
          86_400L / SECONDS_APART * DAYS * HOSTS * GPUS_PER_HOST, medians[0] / medians[1]);
    }
  }

  /** Files as compaction leaves them. */
  private static void storeReadings(Warehouse warehouse) throws IOException {
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
        Database database = new Database(warehouse)) {
      for (int day = 1; day <= DAYS; day++) {
        LocalDate date = LocalDate.of(2026, 3, day);
        Path files = Files.createDirectories(warehouse.tables().resolve(Table.POWER.folder(date)));
        for (int first = 0; first < HOSTS; first += HOSTS_PER_FILE) {
          database.query(
              """
              COPY (
                SELECT printf('h%%03d', host.range) AS host, 'gpu' || gpu.range AS meter, 'gpu' AS boundary,
                  (DATE '%s' + to_seconds(second.range))::TIMESTAMP_NS AS sampled_at,
                  (300 + hash(host.range, gpu.range, second.range) %% 400)::DOUBLE AS watts, 0 AS version
                FROM range(%d, %d) AS host, range(%d) AS gpu, range(0, 86400, %d) AS second ORDER BY 1, 4
              ) TO %s (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 32768)
              """
                  .formatted(
                      date,
                      first,
                      first + HOSTS_PER_FILE,
                      GPUS_PER_HOST,
                      SECONDS_APART,
                      Sql.literal(
                          files.resolve("part-" + UUID.randomUUID() + ".parquet").toString())));
        }
      }
      writer.adopt();
    }
  }

  /** Without its earlier results, so that every trial computes and writes every hour. */
  private static double recompute(String launcher, Warehouse warehouse, int rest, int parallelism)
      throws Exception {
    warehouse.storage().deleteTree(Table.ROOT + "/" + Table.HOST_HOURS.folder());
    long start = System.nanoTime();
    Process command =
        new ProcessBuilder(
                launcher,
                "recompute",
                "--warehouse",
                warehouse.location(),
                "--flink",
                "127.0.0.1:" + rest,
                "--parallelism",
                "" + parallelism)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    assertThat(command.waitFor()).isZero();
    double seconds = Times.seconds(System.nanoTime() - start);
    try (Database database = new Database(warehouse)) {
      assertThat(database.query("SELECT count(*) FROM _host_hours").rows())
          .containsExactly(List.of(24L * DAYS * HOSTS));
    }
    return seconds;
  }
}
