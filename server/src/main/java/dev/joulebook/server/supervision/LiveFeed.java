package dev.joulebook.server.supervision;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.LiveTerms;
import java.io.Closeable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the live job's latest snapshot. It comes through Kafka, as the job may be on another
 * machine.
 */
public final class LiveFeed implements Closeable {
  /** An older snapshot would pass a dead job's last words for the present. */
  private static final long FRESH_MS = 30_000;

  private final KafkaConsumer<String, String> consumer;

  private volatile @Nullable LiveSnapshot latest;

  public LiveFeed(KafkaAccess kafka, String topic) {
    Map<String, Object> settings = new HashMap<>(kafka.clientSettings());
    settings.remove("group.id");
    settings.put("enable.auto.commit", "false");
    consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    List<TopicPartition> partition = List.of(new TopicPartition(topic, 0));
    consumer.assign(partition);
    consumer.seekToEnd(partition);
  }

  public Optional<LiveSnapshot> latest() {
    return Optional.ofNullable(latest)
        .filter(snapshot -> System.currentTimeMillis() - snapshot.windowEndMs() < FRESH_MS);
  }

  public void poll(Duration wait) {
    try {
      for (ConsumerRecord<String, String> message : consumer.poll(wait)) {
        if (!LiveTerms.KEY.equals(message.key())) {
          latest = LiveSnapshot.parse(requireNonNullElse(message.value(), ""));
        }
      }
    } catch (JsonProcessingException | KafkaException unusable) {
      // The next snapshot is a few seconds away; until then the live series are absent.
      latest = null;
    }
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
