package dev.joulebook.cli.pipeline;

import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/** A command's way to change a warehouse. While it is open, no other command can. */
public interface Pipeline extends Closeable {
  /** Waits, saying so, while another command writes to the warehouse. */
  static Pipeline open(Warehouse warehouse, int parallelism, Reporter reporter)
      throws IOException, InterruptedException {
    for (int tries = 0; ; tries++) {
      Optional<WarehouseWriter> writer = WarehouseWriter.tryOpen(warehouse);
      if (writer.isPresent()) {
        return new OwnPipeline(writer.get(), parallelism, reporter);
      }
      if (tries == 0) {
        reporter.note(
            "another joulebook command is writing to %s; waiting for it to finish"
                .formatted(warehouse.folder()));
      }
      Thread.sleep(200);
    }
  }

  /** The warehouse as of the last change made here. */
  Database database();

  /** Returns once the events are archived and their results can be queried. */
  void deliver(StagedImport staged) throws IOException, InterruptedException;

  /** Settles every run again. */
  void recompute() throws IOException, InterruptedException;
}
