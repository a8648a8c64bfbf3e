package dev.joulebook.server.supervision;

import dev.joulebook.files.Disk;
import dev.joulebook.jobs.FileSinkCheckpoint;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves the archive job's offsets into the catalog from where formats 1 and 2 kept them: in Flink's
 * checkpoints, each good only for the topic and folder that it was taken with. It may be cut short
 * at any point, since the offsets are recorded last.
 */
public record CheckpointMigration(
    WarehouseWriter writer, JobNames names, String topic, String topicId) {
  /** Call it once no job of an earlier serve runs, since only then is its last checkpoint known. */
  public void run(@Nullable Path savepoint, Consumer<String> notes) throws IOException {
    Path checkpoints = new ServeFolder(writer.warehouse()).checkpoints().resolve(names.identity());
    if (!writer.catalog().offsets(topicId).isEmpty()) {
      if (savepoint != null) {
        notes.accept(
            "--savepoint is not needed: the catalog has the archive job's offsets, and it resumes there");
      }
    } else {
      Map<Integer, Long> offsets = new TreeMap<>();
      for (Path folder :
          Stream.concat(Stream.ofNullable(savepoint), newest(checkpoints).stream()).toList()) {
        Optional<FileSinkCheckpoint> checkpoint = read(folder, notes);
        if (checkpoint.isPresent()) {
          rename(checkpoint.get().pendingFiles());
          checkpoint
              .get()
              .offsets()
              .forEach((partition, at) -> offsets.merge(partition, at, Math::max));
        }
      }
      if (!offsets.isEmpty()) {
        writer.adopt();
        writer.commit(List.of(), topicId, offsets);
      }
    }
    Disk.deleteTree(checkpoints);
    Disk.deleteTree(writer.warehouse().tables().resolve(Table.BARRIERS));
  }

  private Optional<FileSinkCheckpoint> read(Path folder, Consumer<String> notes) {
    try {
      return FileSinkCheckpoint.read(folder, topic);
    } catch (IOException | RuntimeException unreadable) {
      notes.accept(
          "cannot resume from %s (%s); events may be stored twice, which changes no figure"
              .formatted(folder, FailureMessages.describe(unreadable)));
      return Optional.empty();
    }
  }

  private void rename(Set<String> pending) throws IOException {
    Warehouse warehouse = writer.warehouse();
    Map<String, String> keys = new HashMap<>();
    for (Path file : warehouse.filesInProgress()) {
      if (pending.contains(file.getFileName().toString())) {
        String key = warehouse.fileAt(file.toString()).path();
        keys.put(key, key.replaceFirst("/\\.(part-[^/]+)\\.inprogress\\.[^/]+$", "/$1"));
      }
    }
    warehouse.storage().move(keys);
  }

  /** The folder of the newest complete checkpoint. */
  private static Optional<Path> newest(Path root) throws IOException {
    for (Path submission : newestFirst(root)) {
      for (Path job : Disk.list(submission)) {
        for (Path checkpoint : newestFirst(job)) {
          if (Files.exists(checkpoint.resolve(FileSinkCheckpoint.METADATA))) {
            return Optional.of(checkpoint);
          }
        }
      }
    }
    return Optional.empty();
  }

  private static List<Path> newestFirst(Path folder) throws IOException {
    return Disk.list(folder).stream()
        .sorted(Comparator.comparingLong(CheckpointMigration::number).reversed())
        .toList();
  }

  private static long number(Path folder) {
    String name = folder.getFileName().toString();
    return name.matches("(job|chk)-\\d+") ? Long.parseLong(name.substring(4)) : 0;
  }
}
