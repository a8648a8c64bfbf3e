package dev.joulebook.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.RecordFileReader;
import dev.joulebook.jobs.parquet.RecordFileWriter;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Barrier;
import dev.joulebook.model.event.BatchReader;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Identity;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.model.table.Table;
import dev.joulebook.model.table.UnixNanos;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.archive.RunExport;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.query.EventViews;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.parquet.io.LocalOutputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every component of every event comes back from each form, so a form that forgets one fails. */
class EventFormsTest {
  /** Has what the records of the product do not use yet. */
  public record Lease(
      @Identity String host,
      @Identity @UnixNanos long validFrom,
      List<String> gpus,
      Map<String, String> labels,
      int version)
      implements FlatEvent {}

  @TempDir Path folder;

  static List<Event> events() {
    return EventSamples.all();
  }

  static Stream<Event> storedEvents() {
    return events().stream().filter(event -> !(event instanceof Barrier));
  }

  /** Settling finds rows by their first column, a name; a deletion has none, and is not settled. */
  static Stream<Event> keyedEvents() {
    return storedEvents().filter(event -> !(event instanceof Deletion));
  }

  @ParameterizedTest
  @MethodSource("events")
  void comesBackFromJson(Event event) {
    assertSame(EventReader.read(EventWriter.line(event)), event);
  }

  @Test
  void comesBackFromABatch() {
    BatchWriter batch = new BatchWriter();
    events().forEach(batch::add);
    assertSame(
        BatchReader.read(batch.message()),
        events().stream()
            .sorted(Comparator.comparing(event -> EventColumns.holds(event.getClass())))
            .toList());
  }

  @ParameterizedTest
  @MethodSource("keyedEvents")
  void comesBackFromParquetToSettling(Event event) throws IOException {
    Record row = row(event);
    assertSame(readBack(write(folder.resolve("part.parquet"), row), row), List.of(row));
  }

  @Test
  void comesBackFromParquetThroughSqlAndExport() throws IOException {
    Warehouse warehouse = new Warehouse(folder);
    for (Event event : storedEvents().toList()) {
      Table table = Table.of(row(event).getClass());
      String inside =
          table == Table.POWER ? table.folder(LocalDate.of(2026, 3, 2)) : table.folder();
      write(
          warehouse.tables().resolve(inside).resolve("part-" + UUID.randomUUID() + ".parquet"),
          row(event));
    }
    WarehouseWriter.tryOpen(warehouse).orElseThrow().close();
    List<Event> back = new ArrayList<>();
    try (Database database = new Database(warehouse)) {
      new RunExport(database, EventSamples.RUN).eachLine(line -> back.add(EventReader.read(line)));
      // An export is of one run, and these belong to none.
      for (Class<?> record : Table.flatEvents()) {
        new StoredRuns(database).eachEvent(Table.of(record), EventSchema.typeOf(record), back::add);
      }
      assertViewShows(database, "requests", Request.class);
      assertViewShows(database, "power_samples", PowerSample.class);
      for (Class<?> record : Table.flatEvents()) {
        if (!Column.identityOf(record).isEmpty()) {
          assertViewShows(database, Table.of(record).folder(), record);
        }
      }
    }
    Comparator<Event> byType = Comparator.comparing(event -> event.getClass().getName());
    assertSame(back.stream().sorted(byType).toList(), storedEvents().sorted(byType).toList());
  }

  @Test
  void listsAndMapsOfTextAreStoredAndTheHighestVersionIsShown() throws IOException {
    Lease newest = EventSamples.of(Lease.class);
    Lease older = new Lease(newest.host(), newest.validFrom(), List.of("z"), Map.of("z", "z"), 0);
    Lease empty = new Lease(newest.host(), newest.validFrom() + 1000, List.of(), Map.of(), 0);
    Path file = write(folder.resolve("part.parquet"), older, empty, newest);

    assertSame(readBack(file, newest), List.of(older, empty, newest));
    assertSame(readBack(write(folder.resolve("empty.parquet"), empty), empty), List.of(empty));
    try (Database database = new Database(new Warehouse(folder))) {
      String latest = EventViews.latest(Lease.class, Sql.file(file.toString()));
      assertThat(
              database
                  .query("SELECT gpus, labels FROM (" + latest + ") ORDER BY valid_from")
                  .rows())
          .containsExactly(List.of(newest.gpus(), newest.labels()), List.of(List.of(), Map.of()));
    }
  }

  private static void assertViewShows(Database database, String view, Class<?> record) {
    Fields shown = database.query("FROM " + view).named().get(0);
    Fields types = database.query("SELECT typeof(COLUMNS(*)) FROM " + view).named().get(0);
    for (Column column : EventSchema.of(record).columns()) {
      assertThat(shown.raw(column.name())).as("%s.%s", view, column.name()).isNotNull();
      if (column.kind() == Column.Kind.TIME) {
        assertThat(types.text(column.name())).isEqualTo("TIMESTAMP WITH TIME ZONE");
      }
    }
  }

  /** A sample's fingerprint is made up, and reading computes the real one. */
  private static void assertSame(Object actual, Object expected) {
    assertThat(actual).usingRecursiveComparison().ignoringFields("fingerprint").isEqualTo(expected);
  }

  private static Record row(Event event) {
    return event instanceof RunFact fact ? RunEventRow.of(fact) : (Record) event;
  }

  private static Path write(Path file, Record... rows) throws IOException {
    Files.createDirectories(file.getParent());
    try (RecordFileWriter writer =
        new RecordFileWriter(new LocalOutputFile(file), rows[0].getClass(), 1 << 20)) {
      for (Record row : rows) {
        writer.write(row);
      }
    }
    return file;
  }

  private static List<Record> readBack(Path file, Record like) {
    Object key = Column.of(like.getClass()).get(0).valueIn(like);
    List<Record> rows = new ArrayList<>();
    new RecordFileReader<>(like.getClass(), Set.of(), new OpenFiles(1))
        .read(List.of(file.toString()), Set.of(key.toString()), null, rows::add);
    return rows;
  }
}
