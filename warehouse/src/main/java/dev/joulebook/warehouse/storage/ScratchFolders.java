package dev.joulebook.warehouse.storage;

import dev.joulebook.files.Disk;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.FolderStorage;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A writer's work in progress. Each piece has a local folder, and a folder of the same name in the
 * storage for Flink's tasks; in a warehouse that is a folder, the two are one.
 */
final class ScratchFolders {
  private static final String ROOT = ".scratch";

  private final Storage storage;
  private final Path root;
  private final Set<Path> own = new HashSet<>();

  ScratchFolders(Storage storage) {
    this.storage = storage;
    root = storage.stateFolder().resolve(ROOT);
  }

  static String key(Path scratch) {
    return ROOT + "/" + scratch.getFileName();
  }

  Path create() throws IOException {
    Path scratch = Files.createDirectories(root.resolve(UUID.randomUUID().toString()));
    own.add(scratch);
    return scratch;
  }

  /** Those of any writer. */
  List<Path> all() throws IOException {
    return Stream.concat(
            Disk.list(root).stream(),
            storage.list(ROOT).stream()
                .map(entry -> entry.key().split("/", -1)[1])
                .filter(name -> name.matches("\\w[\\w.-]*"))
                .map(root::resolve))
        .distinct()
        .toList();
  }

  /** Stores the table files that were written locally, and returns the keys of all. */
  List<String> stage(Path scratch) throws IOException {
    Map<String, Path> local = new HashMap<>();
    for (Storage.Entry file : new FolderStorage(scratch).list(Table.ROOT)) {
      local.put(key(scratch) + "/" + file.key(), scratch.resolve(file.key()));
    }
    storage.put(local);
    return storage.list(key(scratch) + "/" + Table.ROOT).stream()
        .map(Storage.Entry::key)
        .filter(key -> PendingCommit.target(key).isPresent())
        .toList();
  }

  /**
   * Formats 1 and 2 committed a folder by renaming it, with a list of the files that it replaces.
   */
  Optional<PendingCommit> sealedByEarlierFormat(Path scratch) throws IOException {
    if (!key(scratch).endsWith(".committed")) {
      return Optional.empty();
    }
    List<TableFile> replaces =
        Disk.readIfPresent(scratch.resolve("replaces"))
            .orElse("")
            .lines()
            .flatMap(path -> TableFile.at(path).stream())
            .toList();
    return Optional.of(new PendingCommit(stage(scratch), replaces, Map.of()));
  }

  void delete(Path scratch) throws IOException {
    Disk.deleteTree(scratch);
    try {
      storage.deleteTree(key(scratch));
      own.remove(scratch);
    } catch (StorageException away) {
      // It would hide the failure that ended the work. The next writer deletes what is left.
    }
  }

  void deleteOwn() throws IOException {
    for (Path scratch : List.copyOf(own)) {
      delete(scratch);
    }
    // Only if it is empty, as a later writer on this machine may be using it.
    boolean unused = root.toFile().delete();
  }
}
