package dev.joulebook.server.pipeline;

import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A command's way to change a warehouse. While it is open, no other command can. */
public interface Pipeline extends Closeable {
  /**
   * Goes through serve where that holds the warehouse. Waits, saying so, while another command
   * writes.
   */
  static Pipeline open(Warehouse warehouse, Clusters clusters, Reporter reporter)
      throws IOException, InterruptedException {
    return open(warehouse, clusters, reporter, true);
  }

  /** Unless {@code eager}, Kafka and Flink start only if they turn out to be needed. */
  static Pipeline open(Warehouse warehouse, Clusters clusters, Reporter reporter, boolean eager)
      throws IOException, InterruptedException {
    ServeFolder serve = new ServeFolder(warehouse);
    for (int tries = 0; ; tries++) {
      Optional<KafkaAddress> served = serve.running();
      if (served.isPresent()) {
        KafkaAccess kafka = agreed(served.get(), clusters.kafka()).access();
        Optional<Storage.Lock> turn = serve.tryTakeTurn();
        if (turn.isPresent()) {
          return new ServedPipeline(serve, turn.get(), kafka, reporter);
        }
      } else {
        Optional<WarehouseWriter> writer = WarehouseWriter.tryOpen(warehouse);
        if (writer.isPresent()) {
          return new LocalPipeline(writer.get(), clusters, reporter, eager);
        }
      }
      if (tries == 0) {
        reporter.note(waiting(warehouse));
      }
      Thread.sleep(Math.max(200, warehouse.storage().pollInterval().toMillis()));
    }
  }

  static String waiting(Warehouse warehouse) {
    return "another joulebook command is writing to %s; waiting for it"
        .formatted(warehouse.location());
  }

  /** The address of serve, unless the user named another. */
  static KafkaAddress agreed(KafkaAddress served, @Nullable KafkaAddress named) {
    if (named == null) {
      return served;
    }
    if (!named.servers().equals(served.servers()) || !named.topic().equals(served.topic())) {
      throw new BadInputException(
          "serve on this warehouse reads %s at %s; leave out --kafka and --topic"
              .formatted(served.topic(), served.servers()));
    }
    return named.config() == null ? served : named;
  }

  /** The warehouse as of the last change made here. */
  Database database();

  /** Returns once the events are archived and their results can be queried. */
  void deliver(StagedImport staged) throws IOException, InterruptedException;

  /** Returns once every archived reading from before an instant is in the hosts' hours. */
  void settleHoursBefore(Instant end) throws IOException, InterruptedException;

  /** Returns once the archive no longer holds what these take back, and never will again. */
  void delete(List<Deletion> deletions) throws IOException, InterruptedException;

  MaintenanceTask.Outcome perform(MaintenanceTask task) throws IOException, InterruptedException;

  /** Settles every run and hour again. */
  void recompute() throws IOException, InterruptedException;
}
