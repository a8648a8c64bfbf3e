package dev.joulebook.server.api;

import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.warehouse.Database;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the HTTP API asks of the pipeline in serve. Any thread may call. A wait fails with an {@link
 * IllegalStateException} when serve stops, or has long been in trouble.
 */
public interface RunningPipeline {
  /** Returns once Kafka has acknowledged every message. */
  void publish(List<byte[]> messages) throws InterruptedException;

  /** Returns once queries see everything that was published before. */
  void awaitArchived() throws IOException, InterruptedException;

  /**
   * Returns once results reflect everything that was published before.
   *
   * @param runs if any, other runs are not waited for
   * @param hoursBefore up to when hosts' hours are waited for; null for all that are over
   */
  void awaitSettled(List<String> runs, @Nullable Instant hoursBefore)
      throws IOException, InterruptedException;

  /** Returns once the archive no longer holds what these take back. */
  void delete(List<Deletion> deletions) throws IOException, InterruptedException;

  MaintenanceTask.Outcome perform(MaintenanceTask task) throws IOException, InterruptedException;

  /** Zero keeps everything. */
  void keepDays(int days) throws IOException;

  /** Runs queries on the warehouse as it is now, one caller at a time. */
  <T> T read(Function<Database, T> queries);

  long prunedBefore();

  /** Why events are not being archived or settled, if they are not. */
  @Nullable String problem();
}
