package dev.joulebook.server.pipeline;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.remote.LocalServe;
import dev.joulebook.server.remote.RemotePipeline;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A command's way to change a warehouse. */
public interface Pipeline extends Closeable {

  /**
   * Goes through serve where that holds the warehouse. Waits, saying so, while another command
   * does.
   *
   * @param eager unless it is, Kafka and Flink start only if they turn out to be needed
   * @param credentials adds the user's token and authorities to the URL of a serve
   */
  static Pipeline open(
      Warehouse warehouse,
      Clusters clusters,
      Reporter reporter,
      boolean eager,
      Function<String, ServerAddress> credentials)
      throws IOException, InterruptedException {
    for (int tries = 0; ; tries++) {
      Optional<ServerAddress> served = LocalServe.find(warehouse, clusters.kafka(), credentials);
      if (served.isPresent()) {
        ApiClient api = new ApiClient(served.get(), RemotePipeline.PATIENCE, reporter::note);
        return new RemotePipeline(api, new Database(warehouse), reporter);
      }
      Optional<WarehouseWriter> writer = WarehouseWriter.tryOpen(warehouse);
      if (writer.isPresent()) {
        return new LocalPipeline(writer.get(), clusters, reporter, eager);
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

  /** The warehouse as of the last change made here. */
  Database database();

  /** Raw events from before this instant may have been deleted; 0 if none were. */
  long prunedBefore();

  /**
   * Until the next call or the end, nobody else writes these runs, nor with {@code fleet} the
   * fleet's records; so what is now read of them stays true.
   */
  void reserve(Collection<String> runs, boolean fleet);

  /** Returns once the events are archived and their results can be queried. */
  void deliver(StagedImport staged) throws IOException, InterruptedException;

  /** Returns once every archived reading from before an instant is in the hosts' hours. */
  void settleHoursBefore(Instant end) throws IOException, InterruptedException;

  /** Returns once the archive no longer holds what these take back, and never will again. */
  void delete(List<Deletion> deletions) throws IOException, InterruptedException;

  MaintenanceTask.Outcome perform(MaintenanceTask task) throws IOException, InterruptedException;

  /** Sets the retention; zero keeps everything. */
  void keepDays(int days) throws IOException;
}
