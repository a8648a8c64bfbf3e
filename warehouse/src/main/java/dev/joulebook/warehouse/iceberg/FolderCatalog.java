package dev.joulebook.warehouse.iceberg;

import dev.joulebook.storage.Storage;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** Tables that are known by their folders alone. It holds the location's lock while it is open. */
final class FolderCatalog implements TableCatalog {
  private static final String LOCK = ".lock";

  private final Storage storage;
  private final Storage.Lock lock;

  FolderCatalog(Storage storage) throws IOException {
    this.storage = storage;
    lock =
        storage
            .tryLock(LOCK)
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "another export is writing to %s; try again when it has ended"
                            .formatted(storage.location())));
  }

  /** Needs no lock, and writes nothing. */
  static boolean hasTable(Storage storage, String name) throws IOException {
    return storage.exists(VersionHintOperations.hintKey(name))
        || storage.exists(VersionHintOperations.versionKey(name, 1));
  }

  @Override
  public Optional<Table> find(String name) {
    TableOperations operations = new VersionHintOperations(storage, name);
    return operations.refresh() == null
        ? Optional.empty()
        : Optional.of(new BaseTable(operations, name));
  }

  @Override
  public Table create(
      String name, Schema schema, PartitionSpec spec, Map<String, String> properties) {
    TableOperations operations = new VersionHintOperations(storage, name);
    operations.commit(
        null,
        TableMetadata.newTableMetadata(schema, spec, storage.location() + "/" + name, properties));
    return new BaseTable(operations, name);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
