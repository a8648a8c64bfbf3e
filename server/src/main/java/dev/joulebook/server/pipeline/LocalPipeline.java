package dev.joulebook.server.pipeline;

import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.jobs.ArchiveJob;
import dev.joulebook.jobs.EventTopic;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.maintenance.Compactor;
import dev.joulebook.server.maintenance.Maintenance;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.maintenance.SettlementDriver;
import dev.joulebook.server.runtime.AsyncResource;
import dev.joulebook.server.runtime.Resources;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.server.settlement.Controller;
import dev.joulebook.server.supervision.ArchiveInbox;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredDeletions;
import dev.joulebook.warehouse.storage.Retention;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline of a command that holds the warehouse itself. Its jobs end, and a broker that it
 * starts is temporary; their files are staged, so each delivery enters the archive whole or not at
 * all.
 */
final class LocalPipeline implements Pipeline, SettlementDriver {
  /** Settling this much takes longer than stopping the broker, or than starting another. */
  private static final long LARGE_DELIVERY_BYTES = 32 << 20;

  private final Resources resources = new Resources();
  private final WarehouseWriter writer;
  private final Reporter reporter;
  private final int parallelism;
  private final @Nullable TemporaryBroker ownBroker;
  private final AsyncResource<FlinkCluster> flink;
  private final Supplier<KafkaAddress> address;
  private final Database database;
  private final Controller controller;
  private final Maintenance maintenance;

  LocalPipeline(WarehouseWriter writer, Clusters clusters, Reporter reporter, boolean eager)
      throws IOException, InterruptedException {
    this.writer = resources.add(writer);
    this.reporter = reporter;
    parallelism = clusters.parallelism();
    reporter.step(eager ? "Starting Kafka, Flink" : "Working", 0, 0);
    try {
      Path work = writer.scratch();
      KafkaAddress named = clusters.kafka();
      if (named == null) {
        ownBroker = resources.add(new TemporaryBroker(work.resolve("kafka"), eager));
        address = ownBroker::address;
      } else {
        ownBroker = null;
        address = () -> named;
      }
      flink =
          resources.add(
              new AsyncResource<>(
                  "Flink",
                  eager,
                  () -> FlinkCluster.of(clusters, work.resolve("flink"), clusters.parallelism())));
      database = resources.add(new Database(writer.warehouse()));
      controller = new Controller(writer, database, flink::get, parallelism);
      maintenance =
          new Maintenance(
              writer,
              database,
              controller,
              new Compactor(writer, flink::get, parallelism),
              this,
              ServerClock.SYSTEM);
      if (eager) {
        // Before a command checks its events against the archive.
        finishDeletions();
      }
    } catch (IOException | InterruptedException | RuntimeException failure) {
      resources.close();
      throw failure;
    }
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public long prunedBefore() {
    return writer.catalog().prunedBefore();
  }

  /** This command holds the whole warehouse. */
  @Override
  public void reserve(Collection<String> runs, boolean fleet) {}

  @Override
  public void keepDays(int days) throws IOException {
    new Retention(writer.warehouse()).keep(days);
  }

  @Override
  public void deliver(StagedImport staged) throws IOException, InterruptedException {
    long bytes = staged.context().bytes() + staged.load().bytes();
    if (bytes > 0) {
      archive(staged);
    }
    if (ownBroker != null && bytes >= LARGE_DELIVERY_BYTES) {
      ownBroker.discard();
    }
    reporter.step("Settling", 0, 0);
    controller.settleStale();
  }

  private void archive(StagedImport staged) throws IOException, InterruptedException {
    KafkaAccess kafka = address.get().access();
    String key;
    Map<Integer, Long> from;
    Map<Integer, Long> to;
    try (TopicAdmin admin = new TopicAdmin(kafka, reporter::note);
        Publisher publisher = ownBroker != null ? Publisher.local(kafka) : new Publisher(kafka)) {
      admin.ensureTopic(parallelism);
      key = publisher.key();
      from = admin.endOffsets();
      Delivery delivery = new Delivery(staged, publisher, reporter);
      delivery.publishContext();
      delivery.publishLoad();
      to = admin.endOffsets();
    }
    reporter.step("Archiving", 0, 0);
    Path files = writer.scratch();
    EventTopic topic = new EventTopic(kafka.topic(), kafka.clientSettings());
    flink
        .get()
        .run(
            ArchiveJob.between(
                topic, key, from, to, writer.staging(files), flink.get().fit(parallelism)));
    writer.commit(files);
  }

  @Override
  public void delete(List<Deletion> deletions) throws IOException, InterruptedException {
    long now = Times.nanos(Instant.now());
    List<Deletion> dated = deletions.stream().map(deletion -> deletion.at(now)).toList();
    if (ownBroker == null) {
      // For any other warehouse that reads this topic.
      KafkaAccess kafka = address.get().access();
      try (TopicAdmin admin = new TopicAdmin(kafka, reporter::note);
          Publisher publisher = new Publisher(kafka)) {
        admin.ensureTopic(parallelism);
        Delivery.publish(dated, publisher);
      }
    }
    // What a stopped serve left staged may hold their events. It reads those from Kafka again.
    writer.warehouse().storage().deleteTree(ArchiveInbox.FOLDER);
    writer.commit(scratch -> new StoredDeletions(database).write(dated, scratch));
    perform(MaintenanceTask.DELETE);
  }

  @Override
  public void catchUp() throws IOException, InterruptedException {
    finishDeletions();
    controller.settleStale();
  }

  /** Those that a crash, or the end of serve, cut short. */
  private void finishDeletions() throws IOException, InterruptedException {
    database.use(writer.catalog());
    maintenance.apply(new StoredDeletions(database).pending());
  }

  @Override
  public void settleHoursBefore(Instant end) throws IOException, InterruptedException {
    controller.settleStale();
  }

  @Override
  public MaintenanceTask.Outcome perform(MaintenanceTask task)
      throws IOException, InterruptedException {
    return maintenance.perform(task);
  }

  @Override
  public void recompute() throws IOException, InterruptedException {
    reporter.step("Settling", 0, 0);
    finishDeletions();
    controller.settleAll(run -> true);
  }

  @Override
  public void close() {
    resources.close();
  }
}
