package dev.joulebook.storage;

import dev.joulebook.model.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a warehouse's files are kept, each under a key such as {@code
 * tables/requests/part-1.parquet}. Any thread may use it. An object store that fails throws {@link
 * StorageException}.
 */
public interface Storage {
  /** A stored file. */
  record Entry(String key, long bytes, Instant modified) {}

  /** A small file's text, and the tag of that version for {@link #replace}. */
  record Version(String text, String tag) {}

  /** Held until it is closed. */
  interface Lock extends Closeable {
    /** Whether it ran out, and someone else has taken it. */
    default boolean isLost() {
      return false;
    }
  }

  /** A folder's path, or {@code s3://bucket/prefix}. */
  static Storage at(String location) {
    Matcher scheme = Pattern.compile("\\s*([A-Za-z][A-Za-z0-9+.-]+):/").matcher(location);
    if (!scheme.lookingAt()) {
      return new FolderStorage(Path.of(location));
    }
    if (!scheme.group(1).equalsIgnoreCase("s3")) {
      // Only the scheme is repeated, as the rest may hold a password.
      throw new BadInputException(
          "a warehouse cannot be kept at a %s: address; give a folder's path, or s3://BUCKET/PREFIX"
              .formatted(scheme.group(1)));
    }
    try {
      return new S3Storage(S3Address.parse(location.strip()));
    } catch (NoClassDefFoundError agent) {
      throw new BadInputException(
          "the agent's archive cannot reach S3; give --server URL or --kafka HOST:PORT in place of the warehouse");
    }
  }

  /** What {@link #at} takes, and what a user is told. */
  String location();

  /** On this machine, for what is no part of the warehouse and must outlive a cache. */
  Path stateFolder();

  /** On this machine, where a file lies under its key once it is {@linkplain #fetch fetched}. */
  Path readFolder();

  /** How often it is worth looking for a change. */
  Duration pollInterval();

  /** How long the lock of a killed process may go on looking held. */
  Duration lockExpiry();

  boolean exists(String key) throws IOException;

  /** Every file below a folder, in no order. Files that come or go meanwhile may be missed. */
  List<Entry> list(String folder) throws IOException;

  Optional<Version> read(String key) throws IOException;

  default Optional<String> readText(String key) throws IOException {
    return read(key).map(Version::text);
  }

  /** A reader sees the old text or the new, never a part. A key must have one writer at a time. */
  void write(String key, String text) throws IOException;

  /**
   * Writes only over the version with that tag, or for null only where there is no file. The caller
   * must have taken a lock. After a failure it may be called again with the same arguments.
   *
   * @return the new tag; empty if someone else has written meanwhile
   */
  Optional<String> replace(String key, @Nullable String tag, String text) throws IOException;

  /** Brings files that never change into the {@link #readFolder}. A missing one stays missing. */
  void fetch(Collection<String> keys) throws IOException;

  /** Fetches a file even if this machine has a copy. */
  void fetchAgain(String key) throws IOException;

  /** Copies a file to this machine, past any cache. False if it is missing. */
  boolean download(String key, Path target) throws IOException;

  /** Where to write a file that is then {@linkplain #put put} under this key. */
  Path draft(String key) throws IOException;

  /** Stores local files for good, and takes them over. Until then a key may hold a part of one. */
  void put(Map<String, Path> files) throws IOException;

  /** Gives up this machine's copy of a file, if it has one besides the stored one. */
  void evict(String key) throws IOException;

  /** Gives files new keys, one by one. Those that are gone are taken to have been moved before. */
  void move(Map<String, String> keys) throws IOException;

  void delete(Collection<String> keys) throws IOException;

  void deleteTree(String folder) throws IOException;

  /** Empty if someone else holds it. */
  Optional<Lock> tryLock(String key) throws IOException;

  boolean isLocked(String key) throws IOException;
}
