package dev.joulebook.server.supervision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The checkpoint is one that a serve of format 2 took shortly before it was killed. */
class CheckpointMigrationTest {
  private static final String PENDING = "part-4995d0c1-1288-4a22-bac7-c0366a66a08b-7.parquet";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itsOffsetsAndItsPendingFileEnterTheCatalogAndNoOtherFile(
      boolean asSavepoint, @TempDir Path folder) throws Exception {
    Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
    Path checkpoints = new ServeFolder(warehouse).checkpoints().resolve("identity");
    Path checkpoint =
        Files.createDirectories(
            asSavepoint ? folder.resolve("savepoint") : checkpoints.resolve("job-1/id/chk-78"));
    try (InputStream metadata =
        getClass().getResourceAsStream("/checkpoint-of-format-2/_metadata")) {
      Files.copy(metadata, checkpoint.resolve("_metadata"));
    }
    Path day = Files.createDirectories(warehouse.tables().resolve("power/2026-03-02"));
    Files.writeString(
        day.resolve("." + PENDING + ".inprogress.52e2fab7-c8a2-45fe-b7fa-6d936934715f"), "whole");
    Files.writeString(
        day.resolve(".part-later-8.parquet.inprogress." + UUID.randomUUID()), "cut off");

    List<String> notes = new ArrayList<>();
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow()) {
      CheckpointMigration migration =
          new CheckpointMigration(writer, new JobNames("identity"), "joulebook.events", "topic");
      migration.run(asSavepoint ? checkpoint : null, notes::add);
      assertThat(notes).isEmpty();
      assertThat(warehouse.catalog().offsets("topic")).isEqualTo(Map.of(0, 34L, 1, 34L));
      assertThat(warehouse.catalog().unsettled())
          .containsExactly(new TableFile("tables/power/2026-03-02/" + PENDING));
      assertThat(checkpoints).doesNotExist();

      // From now on only the catalog counts.
      writer.commit(List.of(), "topic", Map.of(0, 90L, 1, 91L));
      migration.run(checkpoint, notes::add);
      assertThat(warehouse.catalog().offsets("topic")).isEqualTo(Map.of(0, 90L, 1, 91L));
      assertThat(notes).singleElement().asString().contains("--savepoint is not needed");
    }
  }
}
