package dev.joulebook.storage;

import static java.util.Objects.requireNonNull;

import dev.joulebook.files.Disk;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/**
 * Local copies of files that never change, shared by the user's processes. Beyond its limit it
 * deletes those that were used longest ago, but none that a running query may still open.
 */
final class FileCache {
  private static final Duration IN_USE = Duration.ofMinutes(10);
  private static final Duration BETWEEN_TRIMS = Duration.ofMinutes(1);

  /** Its age says when any process last trimmed. */
  private static final String TRIMMED = "trimmed";

  private final Path root;
  private final long limitBytes;
  private final Clock clock;

  FileCache(Path root, long limitBytes, Clock clock) {
    this.root = root;
    this.limitBytes = limitBytes;
    this.clock = clock;
  }

  /** Marks a copy as used; false if there is none. */
  boolean use(Path file) throws IOException {
    try {
      Files.setLastModifiedTime(file, FileTime.from(clock.instant()));
      return true;
    } catch (FileSystemException failure) {
      if (Files.exists(file)) {
        throw failure;
      }
      return false;
    }
  }

  /** A free name for a file in the making. One that a crash leaves is trimmed like any other. */
  Path draft() throws IOException {
    return Files.createDirectories(root.resolve("drafts")).resolve(UUID.randomUUID().toString());
  }

  void add(Path draft, Path file) throws IOException {
    // Or a crash of the machine could leave an empty file that passes for the copy.
    Disk.sync(draft);
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    boolean unused = use(file);
  }

  void trim() throws IOException {
    Instant now = clock.instant();
    Path trimmed = root.resolve(TRIMMED);
    if (!Files.exists(root)
        || (Files.exists(trimmed)
            && Files.getLastModifiedTime(trimmed).toInstant().isAfter(now.minus(BETWEEN_TRIMS)))) {
      return;
    }
    boolean unused = use(Files.writeString(trimmed, ""));
    List<Storage.Entry> files = new ArrayList<>(new FolderStorage(root).list(""));
    files.sort(Comparator.comparing(Storage.Entry::modified));
    long bytes = files.stream().mapToLong(Storage.Entry::bytes).sum();
    for (Storage.Entry file : files) {
      if (bytes > limitBytes && file.modified().isBefore(now.minus(IN_USE))) {
        Files.deleteIfExists(root.resolve(file.key()));
        bytes -= file.bytes();
      }
    }
  }
}
