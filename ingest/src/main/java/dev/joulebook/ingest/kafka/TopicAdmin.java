package dev.joulebook.ingest.kafka;

import static java.util.Objects.requireNonNull;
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
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates topics, and reads their offsets. */
public final class TopicAdmin implements AutoCloseable {
  private static final int TIMEOUT_MS = 15_000;
  private static final int MOST_TRIES = 2000;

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
    for (int tries = 0;
        failsWith(
            UnknownTopicOrPartitionException.class,
            admin.describeTopics(List.of(name)).allTopicNames());
        tries++) {
      // Brokers learn of a new topic a moment after it is created.
      if (tries == MOST_TRIES) {
        throw new IllegalStateException(
            "the topic " + name + " was created and does not appear; create it by hand");
      }
      NewTopic topic =
          new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
      failsWith(TopicExistsException.class, admin.createTopics(List.of(topic)).all());
    }
  }

  /** Differs between two topics of one name, on two clusters or before and after a deletion. */
  public String topicId() {
    return describe().topicId().toString();
  }

  /** The offset that the next message will get, by partition. */
  public Map<Integer, Long> endOffsets() {
    return offsets(OffsetSpec.latest());
  }

  public Map<Integer, Long> committedOffsets(String group) {
    Map<Integer, Long> offsets = new TreeMap<>();
    await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .forEach(
            (partition, at) -> {
              if (at != null && partition.topic().equals(kafka.topic())) {
                offsets.put(partition.partition(), at.offset());
              }
            });
    return offsets;
  }

  /** How many messages the group has yet to commit. */
  public long lag(String group) {
    Map<Integer, Long> done = offsets(OffsetSpec.earliest());
    committedOffsets(group).forEach((partition, at) -> done.merge(partition, at, Math::max));
    return endOffsets().entrySet().stream()
        .mapToLong(end -> Math.max(0, end.getValue() - done.getOrDefault(end.getKey(), 0L)))
        .sum();
  }

  public void deleteBefore(Map<Integer, Long> offsets) {
    Map<TopicPartition, RecordsToDelete> records = new HashMap<>();
    offsets.forEach(
        (partition, at) ->
            records.put(
                new TopicPartition(kafka.topic(), partition), RecordsToDelete.beforeOffset(at)));
    if (!records.isEmpty()) {
      await(admin.deleteRecords(records).all());
    }
  }

  private Map<Integer, Long> offsets(OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    describe()
        .partitions()
        .forEach(each -> wanted.put(new TopicPartition(kafka.topic(), each.partition()), which));
    Map<Integer, Long> offsets = new TreeMap<>();
    await(admin.listOffsets(wanted).all())
        .forEach((partition, at) -> offsets.put(partition.partition(), at.offset()));
    return offsets;
  }

  private TopicDescription describe() {
    return requireNonNull(
        await(admin.describeTopics(List.of(kafka.topic())).allTopicNames()).get(kafka.topic()));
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
