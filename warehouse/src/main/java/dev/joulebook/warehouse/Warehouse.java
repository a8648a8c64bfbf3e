package dev.joulebook.warehouse;

import dev.joulebook.model.table.Table;
import dev.joulebook.storage.FolderStorage;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.CatalogFile;
import dev.joulebook.warehouse.storage.CatalogReader;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A warehouse, in a folder or on S3. Reading takes no lock, and one that does not exist reads as
 * empty.
 */
public final class Warehouse {
  private final Storage storage;
  private final CatalogReader catalogs;

  public Warehouse(Path folder) {
    this(new FolderStorage(folder));
  }

  public Warehouse(Storage storage) {
    this.storage = storage;
    catalogs = new CatalogReader(storage);
  }

  /** A folder's path, or {@code s3://bucket/prefix}. */
  public static Warehouse at(String location) {
    return new Warehouse(Storage.at(location));
  }

  /** What {@link #at} takes, and what a user is told. */
  public String location() {
    return storage.location();
  }

  public Storage storage() {
    return storage;
  }

  /** The warehouse's folder; for one on S3, the folder of this machine's working state. */
  public Path folder() {
    return storage.stateFolder();
  }

  public boolean exists() {
    try {
      return storage.exists(CatalogFile.NAME);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public Catalog catalog() {
    return catalogs.catalog();
  }

  /** Tells this warehouse from others, wherever its folder is moved. It must exist. */
  public String id() throws IOException {
    return catalogs.id();
  }

  /** The folder from which DuckDB reads the tables. */
  public Path tables() {
    return storage.readFolder().resolve(Table.ROOT);
  }

  /** Where a file lies on this machine, once it is {@linkplain #fetch fetched}. */
  public Path path(TableFile file) {
    return storage.readFolder().resolve(file.path());
  }

  /** The reverse of {@link #path}. */
  public TableFile fileAt(String path) {
    return new TableFile(storage.readFolder().relativize(Path.of(path)).toString());
  }

  /** Makes files readable on this machine, and returns their paths. */
  public List<String> fetch(Collection<TableFile> files) {
    try {
      storage.fetch(files.stream().map(TableFile::path).toList());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return files.stream().map(file -> path(file).toString()).toList();
  }

  /** Every committed file in the storage, whether or not the catalog lists it. */
  public SortedSet<TableFile> scan() throws IOException {
    return storage.list(Table.ROOT).stream()
        .flatMap(entry -> TableFile.at(entry.key()).stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The unfinished files that the archive job of format 1 or 2 left among the tables. */
  public List<Path> filesInProgress() throws IOException {
    return storage.list(Table.ROOT).stream()
        .filter(entry -> entry.key().contains(".parquet.inprogress."))
        .map(entry -> storage.readFolder().resolve(entry.key()))
        .toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Warehouse warehouse && warehouse.location().equals(location());
  }

  @Override
  public int hashCode() {
    return location().hashCode();
  }

  @Override
  public String toString() {
    return location();
  }
}
