package dev.joulebook.cli.pipeline;

import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.jobs.ArchiveJob;
import dev.joulebook.jobs.EventTopic;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * The pipeline of a command that holds the warehouse itself. Its broker is temporary, and its jobs
 * end; their files are staged, so each delivery enters the archive whole or not at all.
 */
final class OwnPipeline implements Pipeline {
  private final Resources resources = new Resources();
  private final WarehouseWriter writer;
  private final Reporter reporter;
  private final int parallelism;
  private final Starting<FlinkCluster> flink;
  private final Starting<EmbeddedKafka> broker;
  private final Database database;
  private final Controller controller;

  OwnPipeline(WarehouseWriter writer, int parallelism, Reporter reporter) throws IOException {
    this.writer = resources.add(writer);
    this.reporter = reporter;
    this.parallelism = parallelism;
    reporter.step("Starting Kafka, Flink", 0, 0);
    try {
      Path work = writer.scratch();
      broker =
          resources.add(
              new Starting<>("Kafka", () -> EmbeddedKafka.temporary(work.resolve("kafka"))));
      flink =
          resources.add(
              new Starting<>(
                  "Flink", () -> FlinkCluster.embedded(work.resolve("flink"), parallelism)));
      database = resources.add(new Database(writer.warehouse()));
    } catch (IOException | RuntimeException failure) {
      resources.close();
      throw failure;
    }
    controller = new Controller(writer, database, flink::get, parallelism);
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public void deliver(StagedImport staged) throws IOException, InterruptedException {
    KafkaAccess kafka = broker.get().access();
    Map<Integer, Long> from;
    Map<Integer, Long> to;
    try (TopicAdmin admin = new TopicAdmin(kafka);
        Publisher publisher = new Publisher(kafka)) {
      admin.ensureTopic(parallelism);
      from = admin.endOffsets(publisher.partitions());
      Delivery delivery = new Delivery(staged, publisher, reporter);
      delivery.publishContext();
      delivery.publishLoad();
      to = admin.endOffsets(from.size());
    }
    reporter.step("Archiving", 0, 0);
    Path files = writer.scratch();
    EventTopic topic = new EventTopic(kafka.topic(), kafka.clientSettings());
    flink.get().run(ArchiveJob.between(topic, from, to, files.resolve(Table.ROOT), parallelism));
    writer.commit(files);
    reporter.step("Settling", 0, 0);
    controller.settleStale();
  }

  @Override
  public void recompute() throws IOException, InterruptedException {
    reporter.step("Settling", 0, 0);
    controller.settleAll(run -> true);
  }

  @Override
  public void close() {
    resources.close();
  }
}
