package dev.joulebook.ingest.collect;

import dev.joulebook.model.Claim;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Messages that the broker has not acknowledged, oldest first, in files that outlive the process.
 * Each append is a gzip member of its own, so a crash spoils at most the last. When the buffer is
 * full, the oldest file goes.
 */
final class DiskBuffer implements Closeable {
  /** Of text; a file becomes one Kafka message. */
  private static final int FILE_BYTES = 512 << 10;

  private static final String SUFFIX = ".jsonl.gz";

  /** A file's events. Sending it again after a crash only repeats them. */
  record Held(Path file, byte[] message) {}

  private final Path folder;
  private final Closeable lock;
  private final long mostBytes;
  private final Deque<Path> files = new ArrayDeque<>();
  private long bytes;
  private long nextNumber;
  private int openTextBytes = FILE_BYTES;

  private DiskBuffer(Path folder, Closeable lock, long mostBytes) throws IOException {
    this.folder = folder;
    this.lock = lock;
    this.mostBytes = mostBytes;
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path file :
          entries
              .filter(entry -> name(entry).matches("\\d{16}" + Pattern.quote(SUFFIX)))
              .sorted()
              .toList()) {
        files.add(file);
        bytes += Files.size(file);
        nextNumber = Long.parseLong(name(file).replace(SUFFIX, "")) + 1;
      }
    }
  }

  /** Takes the first folder under {@code root} that no other agent is using. */
  static DiskBuffer open(Path root, long mostBytes) throws IOException {
    for (int slot = 0; ; slot++) {
      Path folder = Files.createDirectories(root.resolve(Integer.toString(slot)));
      Optional<Claim> lock = Claim.tryTake(folder.resolve(".lock"));
      if (lock.isPresent()) {
        return new DiskBuffer(folder, lock.get(), mostBytes);
      }
    }
  }

  /** Returns whether older events had to go to make room. */
  synchronized boolean append(byte[] lines) throws IOException {
    ByteArrayOutputStream member = new ByteArrayOutputStream();
    try (OutputStream gzip = new QuickGzip(member)) {
      gzip.write(lines);
    }
    boolean dropped = false;
    while (bytes + member.size() > mostBytes && !files.isEmpty()) {
      remove(files.getFirst());
      dropped = true;
    }
    int held = files.isEmpty() || openTextBytes + lines.length > FILE_BYTES ? 0 : openTextBytes;
    Path file =
        held == 0 ? folder.resolve("%016d%s".formatted(nextNumber++, SUFFIX)) : files.getLast();
    // Should this write fail part-way, nothing more is put behind the broken member.
    openTextBytes = FILE_BYTES;
    Files.write(file, member.toByteArray(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    if (held == 0) {
      files.add(file);
    }
    openTextBytes = held + lines.length;
    bytes += member.size();
    notifyAll();
    return dropped;
  }

  /** Waits for a file, and closes it to appends. It stays until it is {@link #remove}d. */
  synchronized Held oldest() throws InterruptedException {
    while (files.isEmpty()) {
      wait();
    }
    if (files.size() == 1) {
      openTextBytes = FILE_BYTES;
    }
    return new Held(files.getFirst(), wholeLines(files.getFirst()));
  }

  synchronized void remove(Path file) throws IOException {
    if (files.remove(file)) {
      bytes -= Files.exists(file) ? Files.size(file) : 0;
      Files.deleteIfExists(file);
      bytes = files.isEmpty() ? 0 : bytes;
      notifyAll();
    }
  }

  /** Returns whether the buffer became empty in time. */
  synchronized boolean awaitEmpty(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!files.isEmpty() && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return files.isEmpty();
  }

  Path folder() {
    return folder;
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private static byte[] wholeLines(Path file) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    // From memory, because GZIPInputStream goes on to the next member only if bytes are
    // available().
    try (InputStream gzip =
        new GZIPInputStream(new ByteArrayInputStream(Files.readAllBytes(file)))) {
      gzip.transferTo(text);
    } catch (IOException cutOff) {
      // What came before the damage is good.
    }
    byte[] all = text.toByteArray();
    int end = all.length;
    while (end > 0 && all[end - 1] != '\n') {
      end--;
    }
    return Arrays.copyOf(all, end);
  }

  private static String name(Path file) {
    return file.getFileName().toString();
  }

  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
