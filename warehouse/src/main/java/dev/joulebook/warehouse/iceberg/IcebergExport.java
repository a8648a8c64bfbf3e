package dev.joulebook.warehouse.iceberg;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.LocalEngine;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.Catalog;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/**
 * Makes a location's Iceberg tables equal to a warehouse's public views. Each table changes in one
 * commit, so an export that is interrupted leaves every table readable.
 */
public final class IcebergExport {
  private static final String OWNER = "joulebook.warehouse-id";
  private static final String COMMITTED_BY = "joulebook.committed-by";

  /** How often repeated exports compute a view of which only the clock has changed. */
  private static final Duration CLOCK_STEP = Duration.ofHours(1);

  /** A table whose rows changed: how many it has now, and the data files that this took. */
  public record Change(
      String table, long rows, int filesWritten, int filesRemoved, long bytesWritten) {
    public String describe() {
      return "%s: %s; wrote %s (%s), removed %d"
          .formatted(
              table,
              Words.count(rows, "row"),
              Words.count(filesWritten, "file"),
              Words.count(bytesWritten, "byte"),
              filesRemoved);
    }
  }

  private final Warehouse warehouse;
  private final IcebergTarget target;
  private final StorageFileIo io;
  private final Map<String, String> duckDbSettings;
  private Instant listed = Instant.EPOCH;
  private Instant clockRead = Instant.EPOCH;
  private volatile boolean cancelled;
  private volatile @Nullable LocalEngine running;

  public IcebergExport(
      Warehouse warehouse, IcebergTarget target, Map<String, String> duckDbSettings) {
    this.warehouse = warehouse;
    this.target = target;
    this.duckDbSettings = duckDbSettings;
    io = new StorageFileIo(target.storage());
  }

  /**
   * Exports once. A table that fails does not hold up the others; the first failure is thrown at
   * the end.
   */
  public void run(Instant now, Consumer<Change> changes) throws IOException {
    try {
      export(now, changes);
    } catch (RESTException refused) {
      throw RestTableCatalog.unusable(target, refused);
    } catch (FileSystemException unwritable) {
      throw new IllegalStateException(
          "cannot write to %s; choose a folder that you may write to".formatted(target),
          unwritable);
    }
  }

  private void export(Instant now, Consumer<Change> changes) throws IOException {
    // Once a day, since it lists every file.
    boolean thorough = listed.isBefore(now.minus(TableCleanup.ORPHAN_AGE));
    Map<String, List<Storage.Entry>> folders = thorough ? folders() : Map.of();
    boolean rest = !target.catalog().isEmpty();
    for (String name : folders.keySet()) {
      // Before the lock's file is put among them.
      if (!rest && !FolderCatalog.hasTable(target.storage(), name)) {
        throw notEmpty(name);
      }
    }
    Map<String, String> marks =
        Map.of(OWNER, warehouse.id(), COMMITTED_BY, rest ? "catalog" : "folder");
    try (TableCatalog tables =
        rest ? new RestTableCatalog(target) : new FolderCatalog(target.storage())) {
      Map<String, Table> found = new HashMap<>();
      Set<String> names = new TreeSet<>(folders.keySet());
      names.addAll(Views.publicNames());
      for (String name : names) {
        tables.find(name).ifPresent(table -> found.put(name, checked(name, table, marks)));
        if (folders.containsKey(name) && !found.containsKey(name)) {
          throw notEmpty(name);
        }
      }
      update(tables, found, marks, thorough ? folders : null, now, changes);
      listed = thorough ? now : listed;
    }
  }

  /** For any thread. Call it again and again until the export has ended. */
  public void cancel() {
    cancelled = true;
    LocalEngine engine = running;
    if (engine != null) {
      engine.cancel();
    }
  }

  private void update(
      TableCatalog tables,
      Map<String, Table> found,
      Map<String, String> marks,
      @Nullable Map<String, List<Storage.Entry>> listing,
      Instant now,
      Consumer<Change> changes)
      throws IOException {
    // After the tables were loaded, so that it is no older than what they hold.
    Catalog catalog = warehouse.catalog();
    Properties settings = new Properties();
    settings.putAll(duckDbSettings);
    LocalEngine engine = new LocalEngine(warehouse, catalog, Database.connect(settings));
    running = engine;
    boolean clockMoved = !now.isBefore(clockRead.plus(CLOCK_STEP));
    Map<String, RuntimeException> failures = new LinkedHashMap<>();
    try (Database database = new Database(engine)) {
      database.execute("SET TimeZone = 'UTC'; SET enable_external_file_cache = false");
      for (String view : Views.publicNames()) {
        if (cancelled) {
          return;
        }
        try {
          Table table = found.get(view);
          if (table == null) {
            Schema schema = new TableUpdate(database, catalog, io, view).schema();
            table = checked(view, create(tables, view, schema, marks), marks);
          } else if (listing != null) {
            List<Storage.Entry> files = listing.getOrDefault(view, List.of());
            requireWhole(table, files);
            TableCleanup.deleteOrphans(table, io, files, now);
          }
          try {
            new TableUpdate(database, catalog, io, view).run(table, clockMoved).ifPresent(changes);
          } catch (IllegalStateException failure) {
            // A long export can outlast files that have been merged since it began.
            Catalog newer = warehouse.catalog();
            if (cancelled || newer.files().containsAll(catalog.files())) {
              throw failure;
            }
            catalog = newer;
            new TableUpdate(database, catalog, io, view).run(table, clockMoved).ifPresent(changes);
          }
          TableCleanup.expireSnapshots(table, Instant.now().minus(target.keep()));
        } catch (CommitFailedException | ValidationException | AlreadyExistsException raced) {
          failures.put(
              view, new IllegalStateException("another writer changed it meanwhile; export again"));
        } catch (IllegalStateException | NotFoundException failure) {
          failures.put(view, failure);
        }
      }
    }
    if (!failures.isEmpty()) {
      throw new IllegalStateException(
          "cannot export " + Words.some(failures.keySet()), failures.values().iterator().next());
    }
    clockRead = clockMoved ? now : clockRead;
  }

  /** Or a table that has lost a file, as to a bucket's lifecycle rule, would pass for current. */
  private void requireWhole(Table table, List<Storage.Entry> listing) throws IOException {
    Set<String> known =
        listing.stream().map(file -> io.location(file.key())).collect(Collectors.toSet());
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        String file = task.file().location();
        // Another export may have written it since the listing.
        if (!known.contains(file) && !io.exists(file)) {
          throw new NotFoundException("%s is missing", file);
        }
      }
    } catch (NotFoundException lost) {
      throw new IllegalStateException(
          "%s; %sdelete %s, and the next export writes it again"
              .formatted(
                  lost.getMessage(),
                  target.catalog().isEmpty() ? "" : "drop the table, ",
                  table.location()));
    }
  }

  private static Table create(
      TableCatalog tables, String view, Schema schema, Map<String, String> marks) {
    Map<String, String> properties = new HashMap<>(marks);
    properties.put(TableProperties.FORMAT_VERSION, "2");
    properties.put(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true");
    properties.put(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "10");
    properties.put(TableProperties.MANIFEST_MIN_MERGE_COUNT, "8");
    return tables.create(view, schema, Partitioning.spec(view, schema), properties);
  }

  /** The location's files by their first folder, without hidden ones. */
  private Map<String, List<Storage.Entry>> folders() throws IOException {
    return target.storage().list("").stream()
        .filter(file -> !file.key().matches("(?s)(.*/)?\\.[^/]*"))
        .collect(
            Collectors.groupingBy(
                file -> file.key().split("/", -1)[0], TreeMap::new, Collectors.toList()));
  }

  private Table checked(String name, Table table, Map<String, String> marks) {
    String problem;
    if (!Objects.equals(marks.get(OWNER), table.properties().get(OWNER))) {
      problem =
          "was not exported from this warehouse (a copy that has been written to counts as another); choose an empty location, or delete the old tables";
    } else if (!Objects.equals(marks.get(COMMITTED_BY), table.properties().get(COMMITTED_BY))) {
      problem =
          "was exported %s --iceberg-catalog; do the same again, or choose an empty location"
              .formatted(target.catalog().isEmpty() ? "with" : "without");
    } else if (!table.location().equals(io.location(name))) {
      problem =
          "has its files at %s, and Iceberg's paths are absolute; export there, or delete the tables and export again"
              .formatted(table.location());
    } else {
      return table;
    }
    throw new BadInputException(
        "the Iceberg table %s %s %s"
            .formatted(
                name,
                target.catalog().isEmpty() ? "in " + target : "in namespace " + target.namespace(),
                problem));
  }

  private BadInputException notEmpty(String name) {
    return new BadInputException(
        "%s holds %s, which is no table of this export; choose an empty location"
            .formatted(target, Words.quote(name)));
  }
}
