package dev.joulebook.ingest.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.event.EventReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates topics, and reads their offsets. */
public final class TopicAdmin implements AutoCloseable {
  private static final int TIMEOUT_MS = 15_000;

  private final KafkaAccess kafka;
  private final Admin admin;

  public TopicAdmin(KafkaAccess kafka) {
    this.kafka = kafka;
    Map<String, Object> settings = new HashMap<>();
    settings.put("request.timeout.ms", TIMEOUT_MS);
    settings.put("default.api.timeout.ms", TIMEOUT_MS);
    settings.put("retry.backoff.ms", 20);
    settings.putAll(kafka.clientSettings());
    try {
      admin = Admin.create(settings);
    } catch (KafkaException unusable) {
      throw kafka.explain(unusable);
    }
  }

  /** Creates the topic of events, unless it is there. */
  public void ensureTopic(int partitions) {
    ensureTopic(kafka.topic(), partitions, Map.of());
  }

  public void ensureTopic(String name, int partitions, Map<String, String> more) {
    Map<String, String> settings = new HashMap<>(more);
    // Retention then counts from arrival, so it never eats a backfill.
    settings.put("message.timestamp.type", "LogAppendTime");
    settings.put("max.message.bytes", Integer.toString(EventReader.LONGEST_MESSAGE));
    // Asked first, because a client that may use the topic need not be allowed to create one.
    if (failsWith(
        UnknownTopicOrPartitionException.class,
        admin.describeTopics(List.of(name)).allTopicNames())) {
      NewTopic topic =
          new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
      failsWith(TopicExistsException.class, admin.createTopics(List.of(topic)).all());
    }
  }

  /** The offset that the next message will get, by partition. */
  public Map<Integer, Long> endOffsets(int partitions) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    for (int partition = 0; partition < partitions; partition++) {
      wanted.put(new TopicPartition(kafka.topic(), partition), OffsetSpec.latest());
    }
    Map<Integer, Long> offsets = new TreeMap<>();
    await(admin.listOffsets(wanted).all())
        .forEach((partition, at) -> offsets.put(partition.partition(), at.offset()));
    return offsets;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  /** Whether the call failed in the expected way; any other failure is thrown. */
  private boolean failsWith(Class<? extends KafkaException> expected, Future<?> call) {
    try {
      await(call);
      return false;
    } catch (IllegalStateException failure) {
      if (expected.isInstance(failure.getCause())) {
        return true;
      }
      throw failure;
    }
  }

  private <T> T await(Future<T> call) {
    try {
      return call.get();
    } catch (ExecutionException failure) {
      throw kafka.explain(requireNonNullElse(failure.getCause(), failure));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while waiting for Kafka", interrupted);
    }
  }
}
