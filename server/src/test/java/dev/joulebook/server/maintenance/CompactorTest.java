package dev.joulebook.server.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.Compaction;
import dev.joulebook.warehouse.maintenance.Rewrite;
import dev.joulebook.warehouse.maintenance.RowRemoval;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The compact job on a real Flink; DuckDB writes its inputs, and reads what it makes of them. */
class CompactorTest {
  private static FlinkCluster flink;
  private WarehouseWriter writer;
  private Database database;

  @BeforeAll
  static void startFlink(@TempDir Path folder) throws Exception {
    flink = FlinkCluster.of(new Clusters(null, null, 2), folder, 2);
  }

  @AfterAll
  static void stopFlink() {
    flink.close();
  }

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    writer = WarehouseWriter.tryOpen(new Warehouse(folder)).orElseThrow();
    database = new Database(writer.warehouse());
  }

  @AfterEach
  void close() throws IOException {
    database.close();
    writer.close();
  }

  private void store(String folder, String query) throws IOException {
    Path file =
        Files.createDirectories(writer.warehouse().tables().resolve(folder))
            .resolve("part-" + UUID.randomUUID() + ".parquet");
    database.query(
        "COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd)"
            .formatted(query, Sql.literal(file.toString())));
    writer.adopt();
    database.use(writer.catalog());
  }

  private void readings(String day, int first, int end) throws IOException {
    store(
        "power/" + day,
        """
        SELECT 'h' || hash(range) %% 7 AS host, 'pdu' AS meter, 'wall' AS boundary,
          (TIMESTAMP '%s' + to_milliseconds(range))::TIMESTAMP_NS AS sampled_at, range / 8 AS watts, 0 AS version
        FROM range(%d, %d)
        """
            .formatted(day, first, end));
  }

  private void carryOut(Rewrite rewrite) throws Exception {
    writer.replace(scratch -> new Compactor(writer, () -> flink, 2).write(rewrite, scratch));
    database.use(writer.catalog());
  }

  private String answer(String query, Table table) {
    return database.rows(query.formatted(database.scan(table)), List.of()).rows().toString();
  }

  @Test
  void aMergeLargerThanItsMemoryIsSortedAndKeepsEachRowOnce() throws Exception {
    readings("2026-03-02", 0, 200_000);
    readings("2026-03-02", 150_000, 300_000);
    readings("2026-03-05", 0, 10);

    carryOut(new Compaction(writer.catalog().files(Table.POWER)).planMerge(database));

    assertThat(writer.catalog().files(Table.POWER))
        .singleElement()
        .satisfies(
            file -> {
              assertThat(file.day()).contains(LocalDate.parse("2026-03-02"));
              assertThat(file.lastDay()).contains(LocalDate.parse("2026-03-05"));
            });
    String rows =
        Sql.numberedScan(
            Table.POWER, writer.warehouse().fetch(writer.catalog().files(Table.POWER)));
    String query =
        """
        SELECT count(*), sum(watts) * 8 = 299999.0 * 150000 + 45,
          list(file_row_number ORDER BY host, sampled_at) = range(300010) FROM (%s)
        """;
    assertThat(database.rows(query.formatted(rows), List.of()).rows().toString())
        .isEqualTo("[[300010, true, true]]");
  }

  @Test
  void columnsThatAnOldFileLacksBecomeNullsAtEveryDepth() throws Exception {
    store(
        "results",
        """
        SELECT run, 1 AS revision, flags, point FROM (VALUES
          ('a', [{'code': 'X'}, NULL, {'code': NULL}], {'attempts': 3::BIGINT}),
          ('b', [], NULL), ('c', NULL, {'attempts': NULL})) AS given(run, flags, point)
        """);
    store("results", "SELECT 'd' AS run, 1 AS revision");
    String all =
        "SELECT to_json(stored)::VARCHAR FROM (SELECT * EXCLUDE (filename) FROM %s) AS stored ORDER BY run";
    String before = answer(all, Table.RESULTS);

    carryOut(new Compaction(writer.catalog().files(Table.RESULTS)).planMerge(database));

    assertThat(writer.catalog().files(Table.RESULTS)).hasSize(1);
    assertThat(answer(all, Table.RESULTS)).isEqualTo(before).contains("\"code\":\"X\"");
  }

  @Test
  void aColumnThatThisReleaseDoesNotKnowIsNotLost() throws Exception {
    store("rejects", "SELECT 'a' AS run, 1 AS added_later");
    store("rejects", "SELECT 'b' AS run");

    assertThatThrownBy(
            () ->
                carryOut(new Compaction(writer.catalog().files(Table.REJECTS)).planMerge(database)))
        .hasStackTraceContaining("does not know its column added_later");
    assertThat(writer.catalog().files(Table.REJECTS)).hasSize(2);
  }

  @Test
  void aDeletionTakesItsRowsAloneAndAFileThatHasNoOthers() throws Exception {
    String requests =
        "SELECT %s AS run, range::VARCHAR AS id, [range::INTEGER, 7] AS chunk_gaps_us FROM range(1000)";
    store("requests", requests.formatted("if(range % 3 = 0, 'kept', 'gone')"));
    store("requests", requests.formatted("'gone'"));

    carryOut(new RowRemoval(database).of(List.of(Deletion.of(Deletion.Scope.RUN, "gone"))));

    assertThat(writer.catalog().files(Table.REQUESTS)).hasSize(1);
    assertThat(
            answer(
                "SELECT run, count(*), bool_and(chunk_gaps_us = [id::INTEGER, 7]) FROM %s GROUP BY run",
                Table.REQUESTS))
        .isEqualTo("[[kept, 334, true]]");
  }
}
