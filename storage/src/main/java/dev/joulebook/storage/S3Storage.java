package dev.joulebook.storage;

import dev.joulebook.files.Disk;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A prefix of an S3 bucket, which is read through a cache on this machine. */
final class S3Storage implements Storage {
  private static final String DEFAULT_CACHE_MB = "10000";

  private final S3Address address;
  private final S3Bucket bucket;
  private final FileCache cache;
  private final Path readFolder;
  private final Path stateFolder;

  S3Storage(S3Address address) {
    this.address = address;
    bucket = new S3Bucket(address);
    String megabytes = setting("JOULEBOOK_CACHE_MB").orElse(DEFAULT_CACHE_MB);
    if (!megabytes.matches("\\d{1,12}")) {
      throw new BadInputException(
          "JOULEBOOK_CACHE_MB is %s; write a whole number of megabytes"
              .formatted(Words.quote(megabytes)));
    }
    Path caches = userFolder("XDG_CACHE_HOME", ".cache");
    cache = new FileCache(caches, Long.parseLong(megabytes) * 1_000_000, Clock.systemUTC());
    String name =
        address.bucket() + "-" + new Fingerprint().add(bucket.endpoint()).add(location()).hex();
    readFolder = caches.resolve(name);
    stateFolder = userFolder("XDG_STATE_HOME", ".local/state").resolve(name);
  }

  private static Path userFolder(String variable, String inHome) {
    return setting(variable)
        .map(Path::of)
        .orElseGet(() -> Path.of(setting("HOME").orElse(System.getProperty("user.home")), inHome))
        .toAbsolutePath()
        .normalize()
        .resolve("joulebook/s3");
  }

  /** A system property outranks the variable of its name, as with AWS's settings. */
  private static Optional<String> setting(String name) {
    return Optional.ofNullable(System.getProperty(name, System.getenv(name)))
        .filter(text -> !text.isEmpty());
  }

  @Override
  public String location() {
    return address.location();
  }

  @Override
  public Path stateFolder() {
    return stateFolder;
  }

  @Override
  public Path readFolder() {
    return readFolder;
  }

  @Override
  public Duration pollInterval() {
    return Duration.ofMillis(500);
  }

  @Override
  public Duration lockExpiry() {
    // The store's times are whole seconds.
    return S3Lease.EXPIRY.plusSeconds(2);
  }

  @Override
  public boolean exists(String key) throws IOException {
    return bucket.exists(key);
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    return bucket.list(folder.isEmpty() ? "" : folder + "/", Integer.MAX_VALUE).stream()
        // Some tools and stores show a folder as an empty object.
        .filter(entry -> !entry.key().isEmpty() && !entry.key().endsWith("/"))
        .toList();
  }

  @Override
  public Optional<Version> read(String key) throws IOException {
    return bucket.read(key).map(S3Bucket.Text::version);
  }

  @Override
  public void write(String key, String text) throws IOException {
    bucket.write(key, text);
  }

  @Override
  public Optional<String> replace(String key, @Nullable String tag, String text)
      throws IOException {
    return bucket.replace(key, tag, text);
  }

  @Override
  public void fetch(Collection<String> keys) throws IOException {
    List<String> missing = new ArrayList<>();
    for (String key : keys) {
      if (!cache.use(local(key))) {
        missing.add(key);
      }
    }
    cache.trim();
    ParallelTransfers.forEach(missing, this::fetchAgain);
  }

  @Override
  public void fetchAgain(String key) throws IOException {
    Path draft = cache.draft();
    try {
      if (bucket.download(key, draft)) {
        cache.add(draft, local(key));
      } else {
        evict(key);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public boolean download(String key, Path target) throws IOException {
    Files.deleteIfExists(target);
    return bucket.download(key, target);
  }

  @Override
  public Path draft(String key) throws IOException {
    return cache.draft();
  }

  /** Keeps them in the cache, since a new file is soon read. */
  @Override
  public void put(Map<String, Path> files) throws IOException {
    ParallelTransfers.forEach(
        files.entrySet(),
        file -> {
          bucket.upload(file.getKey(), file.getValue());
          // By way of a draft, as it may be on another file system.
          cache.add(Files.move(file.getValue(), cache.draft()), local(file.getKey()));
        });
    cache.trim();
  }

  @Override
  public void evict(String key) throws IOException {
    Files.deleteIfExists(local(key));
  }

  @Override
  public void move(Map<String, String> keys) throws IOException {
    ParallelTransfers.forEach(
        keys.entrySet(),
        key -> {
          bucket.copy(key.getKey(), key.getValue());
          bucket.delete(key.getKey());
          if (cache.use(local(key.getKey()))) {
            cache.add(local(key.getKey()), local(key.getValue()));
          }
        });
  }

  @Override
  public void delete(Collection<String> keys) throws IOException {
    ParallelTransfers.forEach(
        keys,
        key -> {
          bucket.delete(key);
          evict(key);
        });
  }

  @Override
  public void deleteTree(String folder) throws IOException {
    delete(list(folder).stream().map(Entry::key).toList());
    Disk.deleteTree(local(folder));
  }

  @Override
  public Optional<Lock> tryLock(String key) throws IOException {
    return S3Lease.tryTake(bucket, key);
  }

  @Override
  public boolean isLocked(String key) throws IOException {
    return bucket.read(key).filter(S3Lease::isHeld).isPresent();
  }

  /** Anyone who may write to the bucket can choose a key, such as one with two dots. */
  private Path local(String key) throws IOException {
    Path file = readFolder.resolve(key).normalize();
    if (!file.startsWith(readFolder)) {
      throw new IOException(location() + "/" + key + " is no file of a warehouse; delete it");
    }
    return file;
  }
}
