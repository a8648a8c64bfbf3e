package dev.joulebook.jobs.parquet;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.flink.runtime.util.NonClosingOutputStreamDecorator;
import org.jspecify.annotations.Nullable;

/** Sorts rows in a bounded amount of memory, and drops exact repeats. */
final class RowSorter implements ShreddedRow.Sink, Closeable {
  private static final int END = -1;

  /** A sorted run on disk, and the next row of it. */
  private record Head(ShreddedRow row, DataInputStream rest) {}

  private final long mostBytes;
  private final List<ShreddedRow> held = new ArrayList<>();
  private final List<FileChannel> runs = new ArrayList<>();
  private long heldBytes;
  private @Nullable ShreddedRow last;

  RowSorter(long mostBytes) {
    this.mostBytes = mostBytes;
  }

  @Override
  public void accept(ShreddedRow row) throws IOException {
    held.add(row);
    heldBytes += row.heapBytes();
    if (heldBytes > mostBytes) {
      spill();
    }
  }

  /** Call it once, after the last row. */
  void drainTo(ShreddedRow.Sink sink) throws IOException {
    if (runs.isEmpty()) {
      Collections.sort(held);
      for (ShreddedRow row : held) {
        passUnlessRepeated(row, sink);
      }
      return;
    }
    spill();
    Queue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::row));
    for (FileChannel run : runs) {
      advance(
          new DataInputStream(
              new BufferedInputStream(
                  new ZstdInputStream(Channels.newInputStream(run.position(0))))),
          heads);
    }
    for (Head head = heads.poll(); head != null; head = heads.poll()) {
      passUnlessRepeated(head.row, sink);
      advance(head.rest, heads);
    }
  }

  private void passUnlessRepeated(ShreddedRow row, ShreddedRow.Sink sink) throws IOException {
    if (last == null || last.compareTo(row) != 0) {
      sink.accept(row);
    }
    last = row;
  }

  private void spill() throws IOException {
    // Opened so, the file is gone even if the process is killed.
    FileChannel run =
        FileChannel.open(
            Files.createTempFile("joulebook-sort", ""),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    runs.add(run);
    Collections.sort(held);
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(
                new ZstdOutputStream(
                    new NonClosingOutputStreamDecorator(Channels.newOutputStream(run)), 1)))) {
      for (ShreddedRow row : held) {
        out.writeInt(row.key().length);
        out.write(row.key());
        out.writeInt(row.cells().length);
        out.write(row.cells());
      }
      out.writeInt(END);
    }
    held.clear();
    heldBytes = 0;
  }

  private static void advance(DataInputStream run, Queue<Head> heads) throws IOException {
    int keyBytes = run.readInt();
    if (keyBytes == END) {
      run.close();
      return;
    }
    byte[] key = new byte[keyBytes];
    run.readFully(key);
    byte[] cells = new byte[run.readInt()];
    run.readFully(cells);
    heads.add(new Head(new ShreddedRow(key, cells), run));
  }

  @Override
  public void close() throws IOException {
    for (FileChannel run : runs) {
      run.close();
    }
  }
}
