package dev.joulebook.storage;

import static java.util.Objects.requireNonNull;

import dev.joulebook.files.Disk;
import dev.joulebook.files.LockFile;
import dev.joulebook.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A folder on a file system with atomic renames and locks. It is read in place. */
public record FolderStorage(Path root) implements Storage {
  public FolderStorage {
    root = root.toAbsolutePath().normalize();
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new BadInputException(root + " is a file; give --warehouse a folder");
    }
  }

  @Override
  public String location() {
    return root.toString();
  }

  @Override
  public Path stateFolder() {
    return root;
  }

  @Override
  public Path readFolder() {
    return root;
  }

  @Override
  public Duration pollInterval() {
    return Duration.ofMillis(50);
  }

  @Override
  public Duration lockExpiry() {
    return Duration.ZERO;
  }

  @Override
  public boolean exists(String key) {
    return Files.exists(root.resolve(key));
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path path : Disk.list(root.resolve(folder))) {
      String key = (folder.isEmpty() ? "" : folder + "/") + path.getFileName();
      try {
        BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
        if (file.isDirectory()) {
          entries.addAll(list(key));
        } else {
          entries.add(new Entry(key, file.size(), file.lastModifiedTime().toInstant()));
        }
      } catch (NoSuchFileException goneMeanwhile) {
        // So it is not listed.
      }
    }
    return entries;
  }

  @Override
  public Optional<Version> read(String key) throws IOException {
    return Disk.readIfPresent(root.resolve(key)).map(text -> new Version(text, ""));
  }

  @Override
  public void write(String key, String text) throws IOException {
    Disk.replace(draft(key), text);
  }

  /** A file lock lasts as long as its process, so nobody else can have written. */
  @Override
  public Optional<String> replace(String key, @Nullable String tag, String text)
      throws IOException {
    write(key, text);
    return Optional.of("");
  }

  @Override
  public void fetch(Collection<String> keys) {}

  @Override
  public void fetchAgain(String key) {}

  @Override
  public void evict(String key) {}

  @Override
  public boolean download(String key, Path target) throws IOException {
    try {
      Files.copy(root.resolve(key), target, StandardCopyOption.REPLACE_EXISTING);
      return true;
    } catch (NoSuchFileException missing) {
      return false;
    }
  }

  @Override
  public Path draft(String key) throws IOException {
    Path file = root.resolve(key);
    Files.createDirectories(requireNonNull(file.getParent()));
    return file;
  }

  @Override
  public void put(Map<String, Path> files) throws IOException {
    for (Map.Entry<String, Path> file : files.entrySet()) {
      Disk.sync(Files.move(file.getValue(), draft(file.getKey())));
    }
  }

  @Override
  public void move(Map<String, String> keys) throws IOException {
    Set<Path> folders = new HashSet<>();
    for (Map.Entry<String, String> key : keys.entrySet()) {
      if (exists(key.getKey())) {
        Path target = draft(key.getValue());
        Files.move(root.resolve(key.getKey()), target, StandardCopyOption.ATOMIC_MOVE);
        folders.add(requireNonNull(target.getParent()));
      }
    }
    for (Path folder : folders) {
      Disk.sync(folder);
    }
  }

  @Override
  public void delete(Collection<String> keys) throws IOException {
    for (String key : keys) {
      Files.deleteIfExists(root.resolve(key));
    }
  }

  @Override
  public void deleteTree(String folder) throws IOException {
    Disk.deleteTree(root.resolve(folder));
  }

  @Override
  public Optional<Lock> tryLock(String key) throws IOException {
    return LockFile.tryTake(draft(key)).map(lock -> lock::close);
  }

  @Override
  public boolean isLocked(String key) throws IOException {
    return LockFile.isHeld(root.resolve(key));
  }
}
