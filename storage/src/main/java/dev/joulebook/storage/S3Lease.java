package dev.joulebook.storage;

import dev.joulebook.model.BadInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/**
 * A lock that its holder renews, and that anyone may take once it has not been. A holder that was
 * paused learns of that late, so the lease only decides whose turn it is; conditional writes keep
 * the data safe.
 */
final class S3Lease implements Storage.Lock {
  static final Duration EXPIRY = Duration.ofSeconds(15);
  private static final long RENEWAL_MS = 3000;
  private static final String RELEASED = "released ";

  private final S3Bucket bucket;
  private final String key;
  private final Thread renewing = new Thread(this::renewUntilClosed, "renew lease");

  /** Guarded by this, as are the next two. */
  private String tag;

  /** Changes only once it is written, so that a write whose answer was lost is recognised. */
  private String nextText = held();

  private boolean closed;
  private volatile boolean lost;

  private S3Lease(S3Bucket bucket, String key, String tag) {
    this.bucket = bucket;
    this.key = key;
    this.tag = tag;
  }

  static Optional<Storage.Lock> tryTake(S3Bucket bucket, String key) throws IOException {
    Optional<S3Bucket.Text> found = bucket.read(key);
    if (found.filter(S3Lease::isHeld).isPresent()) {
      return Optional.empty();
    }
    String text = held();
    Optional<String> tag =
        bucket.replace(key, found.map(old -> old.version().tag()).orElse(null), text);
    if (tag.isEmpty()) {
      return Optional.empty();
    }
    if (bucket.writeIf(key, null, RELEASED).isPresent()
        || bucket.writeIf(key, "\"" + "0".repeat(32) + "\"", RELEASED).isPresent()) {
      throw new BadInputException(
          "the store at %s ignores conditional writes (If-Match and If-None-Match), so two writers could undo each other's commits; upgrade it, or use another store or a folder"
              .formatted(bucket.endpoint()));
    }
    S3Lease lease = new S3Lease(bucket, key, tag.get());
    lease.renewing.setDaemon(true);
    lease.renewing.start();
    return Optional.of(lease);
  }

  static boolean isHeld(S3Bucket.Text lease) {
    return !lease.version().text().startsWith(RELEASED) && lease.age().compareTo(EXPIRY) < 0;
  }

  private static String held() {
    return "held " + UUID.randomUUID() + "\n";
  }

  @Override
  public boolean isLost() {
    return lost;
  }

  private synchronized void renewUntilClosed() {
    while (!closed && !lost) {
      try {
        wait(RENEWAL_MS);
        if (!closed) {
          renew();
        }
      } catch (IOException | StorageException away) {
        // While the store is away, nobody else can take the lease either.
      } catch (InterruptedException stopped) {
        return;
      }
    }
  }

  private void renew() throws IOException {
    Optional<String> next = bucket.replace(key, tag, nextText);
    lost = next.isEmpty();
    tag = next.orElse(tag);
    nextText = held();
  }

  @Override
  public synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    notifyAll();
    try {
      Optional<String> unused = bucket.writeIf(key, tag, RELEASED + UUID.randomUUID() + "\n");
    } catch (StorageException away) {
      // It runs out by itself.
    }
  }
}
