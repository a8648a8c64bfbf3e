package dev.joulebook.warehouse.iceberg;

import static dev.joulebook.model.table.Table.ASSIGNMENTS;
import static dev.joulebook.model.table.Table.REQUESTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.files.Disk;
import dev.joulebook.storage.FolderStorage;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.QueryFileWriter;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IcebergExportTest {
  @TempDir Path folder;
  private Path lake;
  private Warehouse warehouse;
  private WarehouseWriter writer;
  private Database database;

  @BeforeEach
  void open() throws Exception {
    lake = folder.resolve("lake [1]");
    warehouse = new Warehouse(folder.resolve("warehouse"));
    writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
    database = new Database(warehouse);
  }

  @AfterEach
  void close() throws Exception {
    database.close();
    writer.close();
  }

  /** Stores a file of one request, sent on a day of March, and returns it. */
  private List<TableFile> store(String run, int version, int day, List<TableFile> replaced)
      throws Exception {
    List<TableFile> before = writer.catalog().files(REQUESTS);
    writer.replace(
        scratch -> {
          new QueryFileWriter(database, scratch)
              .write(
                  REQUESTS,
                  "%s UNION ALL BY NAME SELECT '%s' AS run, '1' AS id, %d AS version, '2026-03-0%d'::TIMESTAMP_NS AS sent_at"
                      .formatted(Sql.scan(REQUESTS, List.of(), false), run, version, day),
                  2048);
          return replaced;
        });
    return writer.catalog().files(REQUESTS).stream()
        .filter(file -> !before.contains(file))
        .toList();
  }

  private Table create(TableCatalog tables, Schema schema) {
    return create(tables, "requests", schema);
  }

  private Table create(TableCatalog tables, String view, Schema schema) {
    return tables.create(view, schema, Partitioning.spec(view, schema), Map.of());
  }

  private TableUpdate update() {
    return update("requests");
  }

  private TableUpdate update(String view) {
    return new TableUpdate(
        database, warehouse.catalog(), new StorageFileIo(new FolderStorage(lake)), view);
  }

  /** The rows, the files written and the files removed. */
  private String export(Table table) throws Exception {
    return export(table, update(), true);
  }

  private String export(Table table, TableUpdate update, boolean clockMoved) throws Exception {
    return update
        .run(table, clockMoved)
        .map(done -> done.rows() + " +" + done.filesWritten() + " -" + done.filesRemoved())
        .orElse("same");
  }

  private List<String> days(Table table) throws Exception {
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false)
          .map(task -> DataFileWriter.partitionOf(task.file()))
          .sorted()
          .toList();
    }
  }

  private TableCatalog tables() throws Exception {
    return new FolderCatalog(new FolderStorage(lake));
  }

  @Test
  void onlyChangedDaysAreReadAndACorrectionLeavesItsOldDay() throws Exception {
    List<TableFile> first = store("a", 0, 1, List.of());
    store("b", 0, 2, List.of());
    try (TableCatalog tables = tables()) {
      Table table = create(tables, update().schema());
      assertThat(export(table)).isEqualTo("2 +2 -0");
      List<Path> metadata = Disk.list(lake.resolve("requests/metadata"));
      assertThat(export(table)).isEqualTo("same");
      assertThat(Disk.list(lake.resolve("requests/metadata"))).isEqualTo(metadata);

      // As a merge does: another file, and the same rows.
      List<TableFile> merged = store("a", 0, 1, first);
      assertThat(export(table)).isEqualTo("same");

      Files.writeString(warehouse.path(merged.get(0)), "to read this would fail");
      List<TableFile> correction = store("b", 1, 3, List.of());
      assertThat(export(table)).isEqualTo("2 +1 -1");
      assertThat(days(table)).containsExactly("2026-03-01", "2026-03-03");

      writer.replace(scratch -> correction);
      assertThat(export(table)).isEqualTo("2 +1 -1");
      assertThat(days(table)).containsExactly("2026-03-01", "2026-03-02");
    }
  }

  @Test
  void aRunsNewLimitsRewriteOnlyItsOwnDays() throws Exception {
    store("a", 0, 1, List.of());
    store("b", 0, 2, List.of());
    try (TableCatalog tables = tables()) {
      Table table = create(tables, update().schema());
      export(table);
      dev.joulebook.model.table.Table results = dev.joulebook.model.table.Table.RESULTS;
      writer.commit(
          scratch ->
              new QueryFileWriter(database, scratch)
                  .write(
                      results,
                      Sql.scan(results, List.of(), false)
                          + " UNION ALL BY NAME SELECT 'b' AS run, 1 AS revision, '{\"slo_ttft_ms\": 5}' AS contract",
                      2048));

      assertThat(export(table)).isEqualTo("2 +1 -1");
    }
  }

  @Test
  void aTableGainsItsViewsNewColumnsAndKeepsItsIds() throws Exception {
    store("a", 0, 1, List.of());
    try (TableCatalog tables = tables()) {
      Schema now = update().schema();
      Table table = create(tables, now.select("run", "sent_at"));
      int id = table.schema().findField("sent_at").fieldId();
      assertThat(export(table)).isEqualTo("1 +1 -0");
      assertThat(table.schema().columns())
          .map(Types.NestedField::name)
          .isEqualTo(now.columns().stream().map(Types.NestedField::name).toList());
      assertThat(table.schema().findField("sent_at").fieldId()).isEqualTo(id);
    }
  }

  @Test
  void oldSnapshotsAndOrphansGoWithTheirFiles() throws Exception {
    store("a", 0, 1, List.of());
    try (TableCatalog tables = tables()) {
      Table table = create(tables, update().schema());
      export(table);
      Instant beforeItWasReplaced = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());
      store("b", 0, 1, List.of());
      export(table);
      Path data = lake.resolve("requests/data");
      Path orphan = Files.createFile(data.resolve("draft_" + UUID.randomUUID() + ".parquet"));
      Storage storage = new FolderStorage(lake);
      StorageFileIo io = new StorageFileIo(storage);
      TableCleanup.deleteOrphans(table, io, storage.list(""), Instant.now());
      assertThat(orphan).exists();
      TableCleanup.deleteOrphans(
          table, io, storage.list(""), Instant.now().plus(Duration.ofDays(2)));
      TableCleanup.expireSnapshots(table, beforeItWasReplaced);
      assertThat(Disk.list(data)).hasSize(2).doesNotContain(orphan);

      TableCleanup.expireSnapshots(table, Instant.now());
      assertThat(table.snapshots()).hasSize(1);
      assertThat(Disk.list(data)).hasSize(1);
      assertThat(days(table)).containsExactly("2026-03-01");
    }
  }

  @Test
  void anExportThatWasOvertakenCommitsNothing() throws Exception {
    store("a", 0, 1, List.of());
    try (TableCatalog tables = tables()) {
      Table table = create(tables, update().schema());
      Table late = tables.find("requests").orElseThrow();
      export(table);
      assertThatThrownBy(() -> export(late)).isInstanceOf(ValidationException.class);
      assertThat(days(tables.find("requests").orElseThrow())).containsExactly("2026-03-01");
      assertThat(Disk.list(lake.resolve("requests/data"))).hasSize(1);
      assertThatThrownBy(this::tables).hasMessageContaining("another export is writing");
    }
  }

  @Test
  void aCommitThatWasKilledBeforeItsHintIsFinishedAndAChangedTableIsRepaired() throws Exception {
    store("a", 0, 1, List.of());
    try (TableCatalog tables = tables()) {
      export(create(tables, update().schema()));
      Path hint = Files.writeString(lake.resolve("requests/metadata/version-hint.text"), "1");
      Table table = tables.find("requests").orElseThrow();
      assertThat(hint).hasContent("2");

      table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      assertThat(export(table)).isEqualTo("1 +1 -0");
    }
  }

  @Test
  void otherFilesAndAnotherOwnersTablesAreRefused() throws Exception {
    store("a", 0, 1, List.of());
    IcebergExport export =
        new IcebergExport(
            warehouse,
            new IcebergTarget(new FolderStorage(lake), Map.of(), "", Duration.ZERO),
            Map.of());
    Path notes = Files.writeString(Files.createDirectories(lake).resolve("notes.txt"), "mine");
    assertThatThrownBy(() -> export.run(Instant.now(), change -> {}))
        .hasMessageContaining("notes.txt");
    assertThat(Disk.list(lake)).containsExactly(notes);

    Files.delete(notes);
    try (TableCatalog tables = tables()) {
      create(tables, update().schema());
    }
    assertThatThrownBy(() -> export.run(Instant.now(), change -> {}))
        .hasMessageContaining("was not exported from this warehouse");
    assertThat(lake.resolve("runs")).doesNotExist();
  }

  @Test
  void theBillOfAnOpenAssignmentFollowsTheClock() throws Exception {
    writer.replace(
        scratch -> {
          new QueryFileWriter(database, scratch)
              .write(
                  ASSIGNMENTS,
                  "%s UNION ALL BY NAME SELECT 'h' AS host, []::VARCHAR[] AS gpus, 1 AS accelerators, make_timestamp_ns(epoch_ns(now() - INTERVAL 1 MINUTE)) AS valid_from"
                      .formatted(Sql.scan(ASSIGNMENTS, List.of(), false)),
                  2048);
          return List.of();
        });
    try (TableCatalog tables = tables()) {
      Table table = create(tables, "fleet_bill", update("fleet_bill").schema());
      assertThat(export(table, update("fleet_bill"), false)).endsWith("+1 -0");
      assertThat(export(table, update("fleet_bill"), false)).isEqualTo("same");
      assertThat(export(table, update("fleet_bill"), true)).endsWith("+1 -1");
    }
  }

  @Test
  void theViewsThatGrowWithTimeArePartitionedByDay() {
    Map<String, String> times = new HashMap<>();
    for (String view : Views.publicNames()) {
      Partitioning.timeColumn(Partitioning.spec(view, update(view).schema()))
          .ifPresent(column -> times.put(view, column));
    }
    assertThat(times)
        .containsAllEntriesOf(
            Map.of(
                "requests", "sent_at",
                "power_samples", "sampled_at",
                "usage", "started_at",
                "timeline", "bucket_start",
                "fleet_energy", "hour",
                "fleet_minutes", "minute"))
        .doesNotContainKeys("runs", "operating_points", "fleet_bill");
  }

  /** The planner gives these views some files of these tables, and none of any other. */
  @ParameterizedTest
  @CsvSource({
    "requests, _requests _results",
    "power_samples, _power",
    "fleet_energy, _host_hours",
    "fleet_minutes, _host_hours",
    "request_energy, _results _request_shares",
    "usage, _usage"
  })
  void aViewThatIsPlannedByFileRestsOnNoOtherTable(String view, String stored) {
    assertThat(
            Arrays.stream(dev.joulebook.model.table.Table.values())
                .map(Views::name)
                .filter(Views.reachedBy(view)::contains))
        .as("if %s now reads more, change its case in PartitionPlanner", view)
        .containsExactlyInAnyOrder(stored.split(" "));
  }

  /** With what no view has yet: any type, and a time that is NULL. */
  @Test
  void aNewViewIsWrittenWithEveryTypeAndFieldId() throws Exception {
    database.execute(
        """
        CREATE TEMP VIEW later AS SELECT NULL::TIMESTAMPTZ AS sent_at, 9007199254740993::HUGEINT AS total,
          1.25 AS price, '2026-03-01 00:00:00.000001'::TIMESTAMP_NS AS seen, MAP {'a': [1::TINYINT]} AS labels,
          [{'order': 'x', 'inner': {'n': 0.5::FLOAT, 'j': '{}'::JSON}}] AS items, 'b'::ENUM('a', 'b') AS kind
        """);
    try (TableCatalog tables = tables()) {
      Table table = create(tables, "later", update("later").schema());
      assertThat(export(table, update("later"), true)).isEqualTo("1 +1 -0");
      assertThat(days(table)).containsExactly(Partition.NO_DAY);
      try (CloseableIterable<FileScanTask> undated =
          table.newScan().filter(Expressions.isNull("sent_at")).planFiles()) {
        assertThat(undated).hasSize(1);
      }
      String file = Sql.file(Disk.list(lake.resolve("later/data")).get(0).toString());
      assertThat(database.query("SELECT COLUMNS(*)::VARCHAR FROM " + file).rows().get(0))
          .containsExactly(
              null,
              "9007199254740993",
              "1.25",
              "2026-03-01 00:00:00.000001+00",
              "{a=[1]}",
              "[{'order': x, 'inner': {'n': 0.5, 'j': '{}'}}]",
              "b");
      assertThat(
              database
                  .query(
                      "SELECT field_id::INTEGER FROM parquet_schema(%s) WHERE field_id IS NOT NULL"
                          .formatted(file))
                  .rows())
          .map(row -> row.get(0))
          .containsExactlyInAnyOrderElementsOf(table.schema().idToName().keySet());
    }
  }
}
