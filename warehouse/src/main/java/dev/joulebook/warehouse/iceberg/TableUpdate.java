package dev.joulebook.warehouse.iceberg;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.io.CloseableIterable;

/** Brings one table up to one snapshot of the warehouse, in one commit. */
final class TableUpdate {
  private final Database database;
  private final Catalog catalog;
  private final StorageFileIo io;
  private final String view;
  private final List<DataFile> added = new ArrayList<>();
  private final List<DataFile> removed = new ArrayList<>();

  TableUpdate(Database database, Catalog catalog, StorageFileIo io, String view) {
    this.database = database;
    this.catalog = catalog;
    this.io = io;
    this.view = view;
  }

  Schema schema() {
    database.use(Catalog.EMPTY);
    return ViewSchema.of(database.query("DESCRIBE " + view));
  }

  /**
   * Empty if the table's rows stay as they are.
   *
   * @param clockMoved whether to compute a view that reads the clock even if its files are the same
   */
  Optional<IcebergExport.Change> run(Table table, boolean clockMoved) throws IOException {
    ExportState last = ExportState.of(table);
    String sql = PartitionPlanner.definition(view, catalog);
    String inputs = new Fingerprint().add(sql).hex();
    // The bill of an open assignment grows with the clock alone.
    boolean readsClock = sql.replaceAll("--.*", "").contains("now()");
    boolean aged = clockMoved && readsClock;
    if (!aged && inputs.equals(last.inputs())) {
      return Optional.empty();
    }
    Object threads = database.query("SELECT current_setting('threads')").rows().get(0).get(0);
    // Several threads would add in another order each time, and so change the last digits.
    database.execute("SET threads = " + (readsClock ? 1 : threads));
    try {
      return replaceStale(table, last, inputs, aged);
    } finally {
      database.execute("SET threads = " + threads);
    }
  }

  private Optional<IcebergExport.Change> replaceStale(
      Table table, ExportState last, String inputs, boolean allStale) throws IOException {
    long base = ExportState.snapshotId(table);
    Map<String, DataFile> present = presentFiles(table, last);
    Transaction change = table.newTransaction();
    ViewSchema.evolve(change, schema());
    PartitionPlanner planner = new PartitionPlanner(database, catalog, view, table.spec(), inputs);
    Map<String, String> digests = new TreeMap<>();
    Map<Set<TableFile>, List<Partition>> stale = new LinkedHashMap<>();
    for (Partition partition : planner.plan(last)) {
      digests.put(partition.name(), partition.inputs());
      if (allStale || !partition.inputs().equals(last.partitions().get(partition.name()))) {
        stale.computeIfAbsent(partition.files(), unused -> new ArrayList<>()).add(partition);
      }
    }
    present.values().stream()
        .filter(file -> !digests.containsKey(DataFileWriter.partitionOf(file)))
        .forEach(removed::add);
    try {
      write(new DataFileWriter(database, io, view, change.table()), stale.values(), present);
    } catch (IOException | RuntimeException failure) {
      discardAdded();
      throw failure;
    }
    try {
      long snapshot = hasChanges() ? overwrite(change, base) : base;
      ExportState next = new ExportState(snapshot, inputs, digests, planner.fileDays());
      if (!next.equals(last)) {
        change.updateProperties().set(ExportState.PROPERTY, next.json()).commit();
        change.commitTransaction();
      }
    } catch (RuntimeException failure) {
      // After any other failure, the commit may have been made.
      if (failure instanceof CleanableFailure) {
        discardAdded();
      }
      throw failure;
    }
    if (!hasChanges()) {
      return Optional.empty();
    }
    return Optional.of(
        new IcebergExport.Change(
            view,
            Long.parseLong(requireNonNull(table.currentSnapshot().summary().get("total-records"))),
            added.size(),
            removed.size(),
            added.stream().mapToLong(DataFile::fileSizeInBytes).sum()));
  }

  private boolean hasChanges() {
    return !added.isEmpty() || !removed.isEmpty();
  }

  /** Returns the new snapshot's id. The commit fails unless {@code base} is still the newest. */
  private long overwrite(Transaction change, long base) {
    OverwriteFiles overwrite =
        change
            .newOverwrite()
            .validateWith(
                ancestors -> {
                  Iterator<Snapshot> newest = ancestors.iterator();
                  return base == (newest.hasNext() ? newest.next().snapshotId() : 0);
                });
    removed.forEach(overwrite::deleteFile);
    added.forEach(overwrite::addFile);
    overwrite.commit();
    return ExportState.snapshotId(change.table());
  }

  /** Or each retry would leave another copy. */
  private void discardAdded() {
    added.forEach(file -> io.deleteFile(file.location()));
  }

  /** By partition. Where another program has changed the table, all of them are to go. */
  private Map<String, DataFile> presentFiles(Table table, ExportState last) throws IOException {
    Map<String, DataFile> present = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        if (last.equals(ExportState.NONE)) {
          removed.add(task.file());
        } else {
          present.put(DataFileWriter.partitionOf(task.file()), task.file());
        }
      }
    }
    return present;
  }

  /** The partitions of a group rest on the same files, which are then read only once. */
  private void write(
      DataFileWriter writer, Collection<List<Partition>> groups, Map<String, DataFile> present)
      throws IOException {
    List<List<Partition>> newestFirst = new ArrayList<>(groups);
    // Recent files are the ones that serve soon merges, and then deletes.
    Collections.reverse(newestFirst);
    for (List<Partition> group : newestFirst) {
      database.use(catalog.only(group.get(0).files()));
      database.query("DESCRIBE " + view);
      String source = view;
      if (group.size() > 1) {
        source = "_exported";
        database.rows("CREATE OR REPLACE TEMP TABLE _exported AS FROM " + view, List.of());
      }
      for (Partition partition : group) {
        DataFile old = present.get(partition.name());
        Optional<DataFile> file = writer.write(source, partition, old);
        if (!file.equals(Optional.ofNullable(old))) {
          file.ifPresent(added::add);
          Optional.ofNullable(old).ifPresent(removed::add);
        }
      }
    }
    database.execute("DROP TABLE IF EXISTS _exported");
  }
}
