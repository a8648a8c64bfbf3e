package dev.joulebook.server.pipeline;

import dev.joulebook.files.Disk;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.maintenance.MaintenanceQueue;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.runtime.Resources;
import dev.joulebook.server.settlement.BacklogNotice;
import dev.joulebook.server.settlement.FleetWatch;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The pipeline of a command on a warehouse that serve holds: it publishes, and waits for serve. */
final class ServedPipeline implements Pipeline {
  private static final long POLL_MS = 50;
  private static final Duration PATIENCE_WITH_TROUBLE = Duration.ofSeconds(90);

  /** Something to wait for. */
  @FunctionalInterface
  private interface Condition {
    boolean holds() throws IOException;
  }

  private final Resources resources = new Resources();
  private final ServeFolder serve;
  private final KafkaAccess kafka;
  private final Reporter reporter;
  private final Database database;

  ServedPipeline(ServeFolder serve, Storage.Lock turn, KafkaAccess kafka, Reporter reporter) {
    resources.add(turn);
    this.serve = serve;
    this.kafka = kafka;
    this.reporter = reporter;
    try {
      database = resources.add(new Database(serve.warehouse()));
    } catch (RuntimeException failure) {
      resources.close();
      throw failure;
    }
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public void deliver(StagedImport staged) throws IOException, InterruptedException {
    try (Publisher publisher = new Publisher(kafka)) {
      Delivery delivery = new Delivery(staged, publisher, reporter);
      delivery.publishContext();
      // Otherwise a run could be complete, and settled, while its power still waits in Kafka.
      awaitArchived();
      if (staged.load().bytes() > 0) {
        delivery.publishLoad();
        awaitArchived();
      }
    }
    reporter.step("Settling", 0, 0);
    Warehouse warehouse = serve.warehouse();
    Set<TableFile> archived = warehouse.catalog().unsettled();
    BacklogNotice backlog = new BacklogNotice(serve);
    await(
        () -> {
          Catalog catalog = warehouse.catalog();
          List<TableFile> waiting =
              archived.stream().filter(catalog.unsettled()::contains).toList();
          return waiting.isEmpty()
              || (!staged.runs().isEmpty() && backlog.clears(waiting, staged.runs()));
        });
    settleHoursBefore(Instant.now().minusNanos(FleetWatch.OPEN_NANOS));
  }

  @Override
  public void settleHoursBefore(Instant end) throws IOException, InterruptedException {
    long sequence = serve.warehouse().catalog().sequence();
    await(
        () ->
            serve.warehouse().catalog().staleHours().headMap(Times.nanos(end)).values().stream()
                .allMatch(since -> since > sequence));
    database.refresh();
  }

  @Override
  public void delete(List<Deletion> deletions) throws IOException, InterruptedException {
    try (Publisher publisher = new Publisher(kafka)) {
      Delivery.publish(deletions, publisher);
      awaitArchived();
    }
    perform(MaintenanceTask.DELETE);
    // Serve may have applied them by itself, and not yet settled the hours that they touch.
    settleHoursBefore(Instant.now().minusNanos(FleetWatch.OPEN_NANOS));
  }

  @Override
  public MaintenanceTask.Outcome perform(MaintenanceTask task)
      throws IOException, InterruptedException {
    reporter.step("Working", 0, 0);
    MaintenanceQueue queue = new MaintenanceQueue(serve);
    String token = queue.ask(task);
    try {
      await(() -> !queue.hasRequest());
    } finally {
      queue.clear();
    }
    while (queue.answer(token).isEmpty()) {
      requireServing();
      Thread.sleep(POLL_MS);
    }
    database.refresh();
    return queue.answer(token).orElseThrow();
  }

  @Override
  public void recompute() throws IOException, InterruptedException {
    reporter.step("Settling", 0, 0);
    Files.writeString(serve.recomputeRequest(), "");
    await(() -> !Files.exists(serve.recomputeRequest()));
    database.refresh();
  }

  @Override
  public void close() {
    resources.close();
  }

  /** Returns once the catalog covers everything published so far. */
  private void awaitArchived() throws IOException, InterruptedException {
    reporter.step("Archiving", 0, 0);
    try (TopicAdmin admin = new TopicAdmin(kafka)) {
      String topicId = admin.topicId();
      Map<Integer, Long> ends = admin.endOffsets();
      await(() -> serve.warehouse().catalog().hasArchived(topicId, ends));
    }
  }

  private void await(Condition condition) throws IOException, InterruptedException {
    long healthyAt = System.nanoTime();
    while (!condition.holds()) {
      String trouble = Disk.readIfPresent(serve.trouble()).orElse(null);
      healthyAt = trouble == null ? System.nanoTime() : healthyAt;
      requireServing();
      if (System.nanoTime() - healthyAt > PATIENCE_WITH_TROUBLE.toNanos()) {
        throw new IllegalStateException(
            "serve is in trouble ("
                + trouble
                + "); once that is mended, run the same command again");
      }
      Thread.sleep(serve.warehouse().storage().pollInterval().toMillis());
    }
  }

  private void requireServing() throws IOException {
    if (serve.running().isEmpty()) {
      throw new IllegalStateException(
          "serve stopped before this was done; run the same command again, which completes it");
    }
  }
}
