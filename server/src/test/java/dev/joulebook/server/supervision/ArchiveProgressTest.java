package dev.joulebook.server.supervision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.server.cluster.TestBroker;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.IntegrityCheck;
import dev.joulebook.warehouse.storage.ExpiredOffsets;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveProgressTest {
  private long nanos;

  private final ServerClock clock = Clocks.reading(() -> nanos);

  private long look(ArchiveProgress progress, long now) throws IOException {
    nanos = now;
    return progress.look(true);
  }

  private static void publish(KafkaAccess kafka, int messages) {
    try (Publisher publisher = new Publisher(kafka)) {
      for (int i = 0; i < messages; i++) {
        publisher.send(0, new byte[] {' '});
      }
      publisher.flush();
    }
  }

  private static void commit(KafkaAccess kafka, long offset) throws Exception {
    try (Admin admin = Admin.create(new HashMap<String, Object>(kafka.clientSettings()))) {
      admin
          .alterConsumerGroupOffsets(
              "g", Map.of(new TopicPartition(kafka.topic(), 0), new OffsetAndMetadata(offset)))
          .all()
          .get();
    }
  }

  @Test
  void findsAStandstillAndWhatExpiredUnarchived(@TempDir Path folder) throws Exception {
    int port = TestBroker.freePort();
    KafkaAccess kafka = new KafkaAccess("127.0.0.1:" + port, "events", Map.of());
    Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
    ExpiredOffsets expired = new ExpiredOffsets(warehouse);
    List<String> notes = new ArrayList<>();
    try (TestBroker unused = new TestBroker(folder.resolve("kafka"), port, Map.of());
        TopicAdmin admin = new TopicAdmin(kafka);
        WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow()) {
      admin.ensureTopic(1);
      publish(kafka, 10);
      // What went before a warehouse first read the topic was never its own.
      admin.deleteBefore(Map.of(0, 2L));
      ArchiveInbox inbox = new ArchiveInbox(writer, "id", clock);
      ArchiveProgress progress =
          new ArchiveProgress(admin, kafka, "g", inbox, expired, notes::add, clock);
      assertThat(progress.startOffsets()).isEqualTo(Map.of(0, 2L));
      assertThat(look(progress, 100)).isEqualTo(8);

      commit(kafka, 5);
      assertThat(look(progress, 200)).isEqualTo(5);
      assertThat(look(progress, 300)).isEqualTo(5);
      assertThat(progress.stalledSince(150)).isEmpty();
      assertThat(progress.stalledSince(250)).contains(0);
      commit(kafka, 10);
      inbox.skipTo(0, 10);
      inbox.commit();
      assertThat(look(progress, 400)).isZero();
      assertThat(progress.stalledSince(1000)).isEmpty();
      admin.deleteBefore(Map.of(0, 10L));
      assertThat(look(progress, 500)).isZero();
      assertThat(expired.ranges()).isEmpty();

      // serve is away for so long that Kafka forgets its group too.
      publish(kafka, 10);
      admin.deleteBefore(Map.of(0, 17L));
      for (int start = 0; start < 2; start++) {
        inbox = new ArchiveInbox(writer, "id", clock);
        progress =
            new ArchiveProgress(admin, kafka, "forgotten", inbox, expired, notes::add, clock);
        assertThat(progress.startOffsets()).isEqualTo(Map.of(0, 17L));
        assertThat(look(progress, 0)).isEqualTo(3);
        inbox.commit();
      }
    }
    assertThat(expired.messages()).isEqualTo(7);
    assertThat(notes)
        .singleElement()
        .asString()
        .contains("7 messages", "events partition 0 offsets 10 to 16");
    try (Database database = new Database(warehouse)) {
      assertThat(new IntegrityCheck(warehouse, database).inconsistencies()).isEqualTo(notes);
    }
  }
}
