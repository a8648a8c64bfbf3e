package dev.joulebook.server.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.ingest.kafka.TopicAdmin;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemporaryBrokerTest {
  @Test
  void aDiscardedBrokerLeavesNothingAndAnEmptyOneFollows(@TempDir Path work) throws Exception {
    Path folder = work.resolve("kafka");
    try (TemporaryBroker broker = new TemporaryBroker(folder, true)) {
      for (int delivery = 0; delivery < 2; delivery++) {
        KafkaAccess kafka = broker.address().access();
        try (TopicAdmin admin = new TopicAdmin(kafka, note -> {});
            Publisher publisher = Publisher.local(kafka)) {
          admin.ensureTopic(2);
          publisher.send(new byte[] {' '});
          publisher.sendBeside(new byte[] {' '});
          publisher.flush();
          assertThat(admin.endOffsets().values()).containsExactlyInAnyOrder(0L, 2L);
        }
        broker.discard();
      }
    }
    assertThat(folder).doesNotExist();
  }
}
