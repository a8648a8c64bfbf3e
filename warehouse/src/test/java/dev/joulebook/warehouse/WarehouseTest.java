package dev.joulebook.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.CatalogFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarehouseTest {
  @TempDir Path folder;

  private Warehouse warehouse() {
    return new Warehouse(folder.resolve("it's [a], w*rehouse"));
  }

  /** A file from before most columns existed. */
  private void writeOldRejects(Path root, String name, int line) throws IOException {
    Path file = Files.createDirectories(root.resolve("tables/rejects")).resolve(name);
    try (Database database = new Database(warehouse())) {
      database.execute(
          "COPY (SELECT 'id%d' AS id, %d::BIGINT AS line) TO %s (FORMAT parquet)"
              .formatted(line, line, Sql.literal(file.toString())));
    }
  }

  private List<List<Object>> rejects() {
    try (Database database = new Database(warehouse())) {
      return database.query("SELECT line, reason FROM rejects ORDER BY line").rows();
    }
  }

  @Test
  void anEmptyWarehouseAnswersEveryViewWithNoRows() {
    assertThat(Views.publicNames())
        .contains(
            "runs",
            "operating_points",
            "run_energy",
            "run_costs",
            "run_flags",
            "reported_figures",
            "timeline",
            "requests",
            "power_samples",
            "rejects");
    for (String view : Views.publicNames()) {
      try (Database database = new Database(warehouse())) {
        Rows rows = database.query("FROM " + view);
        assertThat(rows.rows()).isEmpty();
        assertThat(rows.columns()).isNotEmpty();
      }
    }
    assertThat(warehouse().folder()).doesNotExist();
  }

  @Test
  void narrowedToARunItReadsNoFileOfAnothersRequests() throws IOException {
    Path requests = Files.createDirectories(warehouse().tables().resolve("requests"));
    try (Database database = new Database(warehouse())) {
      for (String run : List.of("a", "b")) {
        database.execute(
            "COPY (SELECT '%s' AS run, '1' AS id) TO %s (FORMAT parquet)"
                .formatted(
                    run, Sql.literal(requests.resolve("part-" + run + ".parquet").toString())));
      }
      WarehouseWriter.tryOpen(warehouse()).orElseThrow().close();
      database.refresh();
      database.narrowRequestsTo("b");
      assertThat(database.query("SELECT run FROM requests").rows()).containsExactly(List.of("b"));
    }
  }

  @Test
  void aCrashKeepsWhatWasCommittedAndDropsWhatWasNot() throws IOException {
    Path scratch = warehouse().folder().resolve(".scratch");
    writeOldRejects(scratch.resolve("a.committed"), "part-a.parquet", 1);
    writeOldRejects(scratch.resolve("b"), "part-b.parquet", 2);
    writeOldRejects(warehouse().folder(), "part-c.parquet", 3);
    writeOldRejects(warehouse().folder(), ".part-d.parquet.inprogress.1", 4);
    assertThat(rejects()).isEmpty();

    WarehouseWriter.tryOpen(warehouse()).orElseThrow().close();

    assertThat(rejects()).containsExactly(Arrays.asList(1L, null), Arrays.asList(3L, null));
    assertThat(scratch).doesNotExist();
  }

  @Test
  void aReplacementThatACrashCutShortIsFinishedWhereverItStopped() throws IOException {
    writeOldRejects(warehouse().folder(), "part-a.parquet", 1);
    writeOldRejects(warehouse().folder(), "part-b.parquet", 2);
    WarehouseWriter.tryOpen(warehouse()).orElseThrow().close();
    Path sealed = warehouse().folder().resolve(".scratch/a.committed");
    writeOldRejects(sealed, "part-c.parquet", 3);
    writeOldRejects(warehouse().folder(), "part-d.parquet", 4);
    Files.writeString(
        sealed.resolve("replaces"),
        "tables/rejects/part-a.parquet\ntables/rejects/part-b.parquet\n");
    assertThat(rejects()).extracting(row -> row.get(0)).containsExactly(1L, 2L);

    WarehouseWriter.tryOpen(warehouse()).orElseThrow().close();

    assertThat(rejects()).extracting(row -> row.get(0)).containsExactly(3L, 4L);
    assertThat(warehouse().folder().resolve("tables/rejects/part-a.parquet"))
        .as("a reader may still have it open")
        .exists();
  }

  @Test
  void thereIsOneWriterAtATime() throws IOException {
    WarehouseWriter first = WarehouseWriter.tryOpen(warehouse()).orElseThrow();
    assertThat(WarehouseWriter.tryOpen(warehouse())).isEmpty();
    first.close();
    WarehouseWriter.tryOpen(warehouse()).orElseThrow().close();
  }

  @Test
  void aNewerFormatIsRefusedUntouched() throws IOException {
    Path catalog =
        Files.writeString(
            Files.createDirectories(warehouse().folder()).resolve(CatalogFile.NAME),
            "{\"format\":99}");
    assertThatThrownBy(() -> WarehouseWriter.tryOpen(warehouse())).hasMessageContaining("upgrade");
    assertThat(catalog).hasContent("{\"format\":99}");
  }

  @Test
  void timesCompareWithNowAndWithEachOther() {
    try (Database database = new Database(warehouse())) {
      String query =
          """
  SELECT count(*), TIMESTAMP '2026-03-29 02:30:00.000001' FROM runs, operating_points AS p, timeline, requests, power_samples
  WHERE ran_at < now() AND p.window_start < now() AND bucket_start < now() AND sent_at < now() AND sampled_at < p.window_end
  """;
      assertThat(database.query(query).rows())
          .containsExactly(List.of(0L, "2026-03-29T02:30:00.000001Z"));
    }
  }
}
