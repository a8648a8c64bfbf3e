package dev.joulebook.warehouse.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.event.Reject;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.QueryFileWriter;
import dev.joulebook.warehouse.query.Sql;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarehouseCopyTest {
  @TempDir Path folder;
  private Warehouse source;
  private Warehouse backup;
  private WarehouseWriter writer;
  private Database database;

  @BeforeEach
  void open() throws Exception {
    source = new Warehouse(folder.resolve("source"));
    backup = new Warehouse(folder.resolve("backup"));
    writer = WarehouseWriter.tryOpen(source).orElseThrow();
    database = new Database(source);
  }

  @AfterEach
  void close() throws Exception {
    database.close();
    writer.close();
  }

  private void add(String run, List<TableFile> replaced) throws Exception {
    writer.replace(
        scratch -> {
          new QueryFileWriter(database, scratch)
              .write(
                  Table.REJECTS,
                  Sql.rows(Reject.class, List.of(new Reject(run, "file", 1, "MALFORMED", "", run))),
                  2048);
          return replaced;
        });
  }

  private static String runs(Warehouse warehouse) {
    try (Database reader = new Database(warehouse)) {
      return reader.query("SELECT run FROM _rejects ORDER BY 1").rows().toString();
    }
  }

  private static WarehouseCopy.Outcome copy(Warehouse from, Warehouse to) throws IOException {
    return new WarehouseCopy(from, to, (done, total) -> {}).run();
  }

  private void copyUntilTheFirstFile() {
    assertThatThrownBy(
            () ->
                new WarehouseCopy(
                        source,
                        backup,
                        (done, total) -> {
                          throw new IllegalStateException("killed");
                        })
                    .run())
        .hasMessage("killed");
  }

  @Test
  void aCopyThatIsCutShortPassesForNoWarehouseAndGoesOn() throws Exception {
    add("a", List.of());
    copyUntilTheFirstFile();
    assertThatThrownBy(() -> runs(backup)).hasMessageContaining("unfinished copy");
    assertThatThrownBy(() -> WarehouseWriter.tryOpen(backup))
        .hasMessageContaining("unfinished copy");

    add("b", List.of());
    writer.commit(List.of(), "topic", Map.of(0, 7L));
    new Retention(source).keep(30);
    assertThat(copy(source, backup).newFiles()).isEqualTo(1);
    assertThat(runs(backup)).isEqualTo("[[a], [b]]");
    assertThat(backup.catalog().offsets("topic")).isEqualTo(Map.of(0, 7L));
    assertThat(new Retention(backup).firstKept(LocalDate.EPOCH)).isPresent();
  }

  @Test
  void aRefreshThatIsCutShortLeavesTheEarlierCopyWhole() throws Exception {
    add("a", List.of());
    copy(source, backup);
    add("merged", source.catalog().files(Table.REJECTS));
    copyUntilTheFirstFile();

    WarehouseWriter.tryOpen(backup).orElseThrow().close();
    assertThat(runs(backup)).isEqualTo("[[a]]");
  }

  @Test
  void aFileThatIsMergedAndDeletedMeanwhileGivesWayToItsSuccessor() throws Exception {
    add("a", List.of());
    copy(source, backup);
    add("b", List.of());
    // The copy lists its target after it has read the source's catalog.
    AtomicBoolean merged = new AtomicBoolean();
    Storage slow =
        (Storage)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Storage.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("list") && !merged.getAndSet(true)) {
                    add("merged", source.catalog().files(Table.REJECTS));
                    writer.deleteSuperseded(Instant.now().plusSeconds(3600));
                  }
                  return method.invoke(backup.storage(), arguments);
                });

    copy(source, new Warehouse(slow));
    assertThat(runs(backup)).isEqualTo("[[merged]]");
    assertThat(backup.scan()).hasSize(1);
  }

  @Test
  void aFileThatIsCutOffIsNamed() throws Exception {
    add("a", List.of());
    TableFile file = source.catalog().files().first();
    Files.writeString(source.path(file), "PAR1");
    assertThatThrownBy(() -> copy(source, backup))
        .hasMessageContainingAll(file.path(), "run doctor");
  }

  @Test
  void nothingButAnUntouchedEarlierCopyIsOverwritten() throws Exception {
    add("a", List.of());
    Warehouse older = new Warehouse(folder.resolve("older"));
    copy(source, older);
    add("b", List.of());
    copy(source, backup);

    assertThatThrownBy(() -> copy(older, backup)).hasMessageContaining("later copy");
    assertThatThrownBy(() -> copy(backup, source)).hasMessageContaining("another warehouse");
    assertThatThrownBy(() -> copy(source, new Warehouse(source.tables())))
        .hasMessageContaining("overlap");
    assertThatThrownBy(() -> copy(new Warehouse(folder.resolve("typo")), backup))
        .hasMessageContaining("holds no warehouse");
    WarehouseWriter.tryOpen(backup).orElseThrow().close();
    assertThatThrownBy(() -> copy(source, backup)).hasMessageContaining("written to");
    assertThatThrownBy(() -> copy(backup, older)).hasMessageContaining("another warehouse");
    Files.delete(older.folder().resolve(CatalogFile.NAME));
    assertThatThrownBy(() -> copy(source, older)).hasMessageContaining("another warehouse");
    assertThat(runs(backup)).isEqualTo("[[a], [b]]");
  }
}
