package dev.joulebook.jobs;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.table.RunOrder;
import java.util.Locale;
import java.util.concurrent.Semaphore;

/**
 * The part of the heap that settling may use. Orders that do not fit beside each other take turns,
 * and one that cannot fit at all is refused before it can take the process down.
 */
final class MemoryBudget {
  private static final long MEBIBYTE = 1 << 20;

  /** For an embedded Kafka and Flink, the archive's writers and the caches of files. */
  private static final long RESERVE_BYTES = 256 * MEBIBYTE;

  private static final int SMALL_PART = 8;

  // Measured at the peak of a settlement, with room for the collector.
  private static final long BYTES_A_REQUEST = 700;
  private static final long BYTES_A_READING = 300;
  private static final long BYTES_A_FACT = 400;

  /** Shared by all slots of a process. */
  static final MemoryBudget OF_HEAP =
      new MemoryBudget(
          Math.max(
              Runtime.getRuntime().maxMemory() / 4,
              Runtime.getRuntime().maxMemory() - RESERVE_BYTES));

  private final long bytes;
  private final Semaphore freeMebibytes;

  MemoryBudget(long bytes) {
    this.bytes = bytes;
    freeMebibytes = new Semaphore((int) (bytes / MEBIBYTE), true);
  }

  /** Waits until an order of this size has room. */
  Lease lease(RunOrder.Size size) throws InterruptedException {
    long ofRequests = size.requests() * BYTES_A_REQUEST + size.textBytes();
    if (ofRequests > bytes) {
      throw tooLarge("it has more requests");
    }
    return new Lease(ofRequests, Math.min(bytes, ofRequests + size.readings() * BYTES_A_READING));
  }

  /** Waits until this much is free, or all of it if it is less. */
  Lease lease(long wantedBytes) throws InterruptedException {
    return new Lease(0, Math.min(bytes, wantedBytes));
  }

  private BadInputException tooLarge(String what) {
    return new BadInputException(
        BadInputException.Code.TOO_LARGE,
        String.format(
            Locale.ROOT,
            "%s than settling can hold in this heap (%,d requests, or %,d readings); raise the heap"
                + " with JOULEBOOK_JAVA_OPTS=-Xmx8g or in Flink's TaskManagers, and run recompute",
            what,
            bytes / BYTES_A_REQUEST,
            bytes / BYTES_A_READING));
  }

  /** One order's room. Readings and verdicts are counted as they are read. */
  final class Lease implements AutoCloseable {
    private final int mebibytes;
    private long usedBytes;

    private Lease(long usedBytes, long expectedBytes) throws InterruptedException {
      this.usedBytes = usedBytes;
      mebibytes = (int) (expectedBytes / MEBIBYTE);
      // A small order does not queue behind a large one that waits for room.
      if (expectedBytes > bytes / SMALL_PART || !freeMebibytes.tryAcquire(mebibytes)) {
        freeMebibytes.acquire(mebibytes);
      }
    }

    void addReading() {
      add(BYTES_A_READING, "it rests on more readings");
    }

    void addFact(int characters) {
      add(BYTES_A_FACT + characters, "it has more verdicts and other events");
    }

    private void add(long more, String what) {
      usedBytes += more;
      if (usedBytes > bytes) {
        throw tooLarge(what);
      }
    }

    @Override
    public void close() {
      freeMebibytes.release(mebibytes);
    }
  }
}
