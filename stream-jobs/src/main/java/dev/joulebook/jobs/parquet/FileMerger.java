package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.RewriteOrder;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.core.fs.local.LocalDataOutputStream;

/** Carries out a {@link RewriteOrder}, whose files must be on this machine. */
public final class FileMerger {
  /** The rows of the old files, and of the new one. */
  public record Rows(long read, long written) {}

  private FileMerger() {}

  public static Rows merge(RewriteOrder order, OpenFiles opened, Path target, long sortBytes)
      throws IOException {
    try (LocalDataOutputStream stream = new LocalDataOutputStream(target.toFile());
        ShreddedRowWriter output = new ShreddedRowWriter(new StreamFile(stream), order.table());
        RowSorter sorter = new RowSorter(sortBytes)) {
      long read = 0;
      for (RewriteOrder.Input input : order.inputs()) {
        read +=
            ShreddedRowReader.read(
                input, order.table(), opened, order.inputs().size() > 1 ? sorter : output);
      }
      sorter.drainTo(output);
      return new Rows(read, output.rows());
    }
  }
}
