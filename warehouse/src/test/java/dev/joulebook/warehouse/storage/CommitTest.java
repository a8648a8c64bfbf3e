package dev.joulebook.warehouse.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.joulebook.files.Disk;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Json;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.QueryFileWriter;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.query.Views;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitTest {
  @TempDir Path folder;

  private Warehouse warehouse() {
    return new Warehouse(folder.resolve("warehouse"));
  }

  private void writeRejects(Path scratch, String... runs) throws IOException {
    try (Database database = new Database(warehouse())) {
      new QueryFileWriter(database, scratch)
          .write(
              Table.REJECTS,
              "%s UNION ALL BY NAME SELECT run, run AS id FROM unnest(%s) AS given(run)"
                  .formatted(Sql.scan(Table.REJECTS, List.of(), false), Sql.list(List.of(runs))),
              2048);
    }
  }

  private String runs() {
    try (Database database = new Database(warehouse())) {
      return database.query("SELECT run FROM _rejects ORDER BY run").rows().toString();
    }
  }

  /** A storage whose changes fail from the one of that number on, before or after they are made. */
  private Storage failing(AtomicInteger changesLeft, boolean after) {
    Storage real = warehouse().storage();
    Set<String> changes = Set.of("write", "replace", "put", "move", "delete", "deleteTree");
    return (Storage)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Storage.class},
            (proxy, method, arguments) -> {
              int left = changes.contains(method.getName()) ? changesLeft.getAndDecrement() : 1;
              Object result =
                  left > 0 || (left == 0 && after) ? method.invoke(real, arguments) : null;
              if (left <= 0) {
                throw new IOException("cut off");
              }
              return result;
            });
  }

  @ParameterizedTest
  @Tag("system")
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void aReplacementThatFailsAtAnyStepIsWholeOrAbsent(boolean after, boolean sameWriterGoesOn)
      throws Exception {
    Set<String> outcomes = new HashSet<>();
    for (int step = 0, left = -1; left < 0; step++) {
      Disk.deleteTree(warehouse().folder());
      AtomicInteger changes = new AtomicInteger(Integer.MAX_VALUE);
      try (WarehouseWriter writer =
          WarehouseWriter.tryOpen(new Warehouse(failing(changes, after))).orElseThrow()) {
        writer.commit(scratch -> writeRejects(scratch, "old"));
        changes.set(step);
        Throwable failure =
            catchThrowable(
                () ->
                    writer.replace(
                        scratch -> {
                          writeRejects(scratch, "new1");
                          writeRejects(scratch, "new2");
                          return writer.catalog().files(Table.REJECTS);
                        }));
        left = changes.getAndSet(Integer.MAX_VALUE);
        assertThat(failure == null).isEqualTo(left >= 0);
        outcomes.add(runs());
        if (sameWriterGoesOn) {
          writer.resume();
          assertThat(writer.catalog().files()).isEqualTo(warehouse().catalog().files());
        }
      }
      WarehouseWriter.tryOpen(warehouse()).orElseThrow().close();
      outcomes.add(runs());
      assertThat(warehouse().folder().resolve(".scratch")).doesNotExist();
    }
    assertThat(outcomes).containsExactlyInAnyOrder("[[old]]", "[[new1], [new2]]");
  }

  @Test
  void aMigrationThatFailsAtAnyStepIsDoneAgain() throws Exception {
    for (int step = 0, left = -1; left < 0; step++) {
      Disk.deleteTree(warehouse().folder());
      writeRejects(warehouse().folder(), "a", "b");
      TableFile file = warehouse().scan().first();
      Files.writeString(
          warehouse().folder().resolve(CatalogFile.NAME),
          Json.write(
              Map.of(
                  "format",
                  2,
                  "sequence",
                  7,
                  "files",
                  List.of(file.path()),
                  "unsettled",
                  List.of())));
      AtomicInteger changes = new AtomicInteger(step);
      Throwable failure =
          catchThrowable(
              () ->
                  WarehouseWriter.tryOpen(new Warehouse(failing(changes, false)))
                      .orElseThrow()
                      .close());
      left = changes.get();
      assertThat(failure == null).isEqualTo(left >= 0);
      assertThat(runs()).isEqualTo("[[a], [b]]");

      WarehouseWriter.tryOpen(warehouse()).orElseThrow().close();
      assertThat(warehouse().catalog().sequence()).isEqualTo(7);
      assertThat(warehouse().catalog().stats(file))
          .isEqualTo(
              new FileStats(
                  Files.size(warehouse().path(file)), 2, "a", "b", Long.MIN_VALUE, Long.MAX_VALUE));
    }
  }

  @Test
  void aQueryOfSomeRunsOpensNoOtherFile() throws Exception {
    // Java would put the second before the first, and DuckDB does not.
    String wide = "\uFF21";
    String emoji = "\uD83D\uDE00";
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse()).orElseThrow()) {
      writer.commit(scratch -> writeRejects(scratch, "a", "c"));
      Files.writeString(warehouse().path(writer.catalog().files().first()), "no longer readable");
      writer.commit(scratch -> writeRejects(scratch, wide, emoji));
    }
    assertThat(warehouse().catalog().files(Table.REJECTS, List.of("b"))).hasSize(1);
    assertThat(warehouse().catalog().files(Table.REJECTS, List.of("d"))).isEmpty();
    try (Database database = new Database(warehouse())) {
      assertThat(
              database
                  .rows(
                      "SELECT run FROM " + database.scanFor(Table.REJECTS, List.of(emoji)),
                      List.of())
                  .rows())
          .containsExactlyInAnyOrder(List.of(wide), List.of(emoji));
    }
  }

  @Test
  void fileListsGiveEveryReaderTheSameFilesAndStayFew() throws Exception {
    Random random = new Random(1);
    Storage storage = warehouse().storage();
    CatalogWriter writer = new CatalogWriter(storage, new CatalogReader(storage).read());
    Warehouse following = warehouse();
    SortedSet<TableFile> expected = new TreeSet<>();
    for (int commit = 0; commit < 150; commit++) {
      // Few names, so that some come back after they were removed.
      Map<Boolean, Set<TableFile>> listed =
          random
              .ints(random.nextInt(80), 0, 3000)
              .mapToObj(number -> new TableFile("tables/rejects/part-" + number + ".parquet"))
              .collect(Collectors.partitioningBy(expected::contains, Collectors.toSet()));
      expected.removeAll(listed.get(true));
      expected.addAll(listed.get(false));
      Map<TableFile, FileStats> added =
          listed.get(false).stream()
              .collect(Collectors.toMap(file -> file, file -> FileStats.UNKNOWN));
      writer.change(
          stored -> stored.with(stored.catalog().without(listed.get(true)).adopting(added)));

      assertThat(List.copyOf(following.catalog().files())).isEqualTo(List.copyOf(expected));
      assertThat(storage.list(FileIndex.FOLDER)).hasSizeLessThan(6);
      assertThat(Files.size(warehouse().folder().resolve(CatalogFile.NAME))).isLessThan(10_000);
    }
    assertThat(storage.list(FileIndex.FOLDER)).hasSizeGreaterThan(1);
    try (Database stock = new Database(warehouse())) {
      String script = Views.script();
      stock.execute(
          "SET file_search_path = "
              + Sql.literal(warehouse().location())
              + ";"
              + script.substring(0, script.indexOf("SET VARIABLE _requests")));
      assertThat(stock.rows("SELECT unnest(_files_in('tables/rejects/'))", List.of()).rows())
          .isEqualTo(expected.stream().map(file -> List.of(file.path())).toList());
    }

    storage.deleteTree(FileIndex.FOLDER);
    assertThatThrownBy(() -> warehouse().catalog())
        .hasMessageContaining("is damaged; delete it and run recompute");
  }

  @ParameterizedTest
  @CsvSource({
    "gs://bucket/prefix, cannot be kept at a gs: address",
    "https://me:secret@host/x, cannot be kept at a https: address",
    "s3a://bucket, cannot be kept at a s3a: address",
    "s3:/bucket/prefix, s3://BUCKET/PREFIX",
    "s3://, s3://BUCKET/PREFIX",
    "s3://bucket/a/../b, s3://BUCKET/PREFIX",
    "s3://me:secret@bucket/x, AWS_ACCESS_KEY_ID"
  })
  void anAddressThatIsNotKnownIsRefused(String address, String advice) {
    assertThatThrownBy(() -> Warehouse.at(address))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("secret");
  }
}
