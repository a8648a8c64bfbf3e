package dev.joulebook.system;

import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.Request;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.CatalogFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** Not a test: what one of serve's commits costs in a young warehouse and in an old one. */
final class CommitBenchmark {
  private static final int WARM_UP = 50;
  private static final int COMMITS = 400;

  private CommitBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[1]);
    for (int files : new int[] {1000, 100_000}) {
      measure(new Warehouse(folder.resolve("commits-" + files)), files, "a folder");
    }
    try (SeaweedFs unused = new SeaweedFs(folder.resolve("store"))) {
      for (int files : new int[] {1000, 100_000}) {
        measure(Warehouse.at("s3://lake/commits-" + files), files, "SeaweedFS");
      }
    }
  }

  private static void measure(Warehouse warehouse, int files, String where) throws Exception {
    // Only listed, since no commit looks at an old file.
    List<Map<String, Object>> old =
        IntStream.range(0, files)
            .mapToObj(
                i ->
                    Map.<String, Object>of(
                        "path",
                        "tables/requests/part-" + UUID.randomUUID() + ".parquet",
                        "bytes",
                        8 << 20,
                        "rows",
                        100_000,
                        "first_key",
                        "run-" + i,
                        "last_key",
                        "run-" + i))
            .toList();
    warehouse
        .storage()
        .write(
            CatalogFile.NAME,
            Json.write(Map.of("format", Catalog.FORMAT, "sequence", 1, "files", old)));
    double[] ms = new double[COMMITS];
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow()) {
      for (int i = -WARM_UP; i < COMMITS; i++) {
        List<String> staged;
        try (TableFiles batch = new TableFiles(warehouse.storage(), ".incoming/benchmark")) {
          batch.write(
              "requests", Request.builder("new", "id" + i, Events.at(0), Events.at(1)).build());
          staged = batch.store();
        }
        long start = System.nanoTime();
        writer.commit(staged, "topic", Map.of(0, (long) WARM_UP + i));
        writer.markSettled(writer.catalog().unsettled(), List.of());
        ms[Math.max(0, i)] = (System.nanoTime() - start) / 1e6;
      }
    }
    long start = System.nanoTime();
    int listed = Warehouse.at(warehouse.location()).catalog().files().size();
    double readMs = (System.nanoTime() - start) / 1e6;
    Arrays.sort(ms);
    Measured.report(
        "commit at %,d files on %s: median %.1f ms, mean %.1f ms, longest %.0f ms; a new reader takes %.0f ms for its %,d files",
        files,
        where,
        ms[COMMITS / 2],
        Arrays.stream(ms).average().orElseThrow(),
        ms[COMMITS - 1],
        readMs,
        listed);
  }
}
