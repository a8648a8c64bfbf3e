package dev.joulebook.ingest.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Reads all of another program's topic, from where its group last committed, or else from the
 * start. It does not join the group, so after a crash it need not wait for its earlier self to time
 * out.
 */
public final class Subscription implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  public record Message(int partition, long offset, byte[] value) {}

  private final KafkaAccess kafka;
  private final String group;
  private final KafkaConsumer<byte[], byte[]> consumer;

  public Subscription(KafkaAccess kafka, String group) {
    this.kafka = kafka;
    this.group = group;
    Map<String, Object> settings =
        kafka.over(
            Map.of(
                "group.id", group,
                "enable.auto.commit", "false",
                "auto.offset.reset", "earliest",
                "allow.auto.create.topics", "false",
                "isolation.level", "read_committed",
                "fetch.max.bytes", 8 << 20,
                "metadata.max.age.ms", 30_000));
    try {
      consumer =
          new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException unusable) {
      throw explain(unusable);
    }
  }

  /** The next messages, also of partitions that were added meanwhile. */
  public List<Message> poll(Duration wait, Consumer<String> warnings) throws InterruptedException {
    try {
      assignAll(warnings);
      List<Message> messages = new ArrayList<>();
      for (ConsumerRecord<byte[], byte[]> each : consumer.poll(wait)) {
        messages.add(
            new Message(
                each.partition(), each.offset(), requireNonNullElse(each.value(), new byte[0])));
      }
      return messages;
    } catch (InterruptException stopped) {
      throw new InterruptedException();
    } catch (KafkaException fault) {
      throw explain(fault);
    }
  }

  /** Says that all messages so far are dealt with. */
  public void commit() throws InterruptedException {
    try {
      consumer.commitSync(PATIENCE);
    } catch (InterruptException stopped) {
      throw new InterruptedException();
    } catch (KafkaException fault) {
      throw explain(fault);
    }
  }

  @Override
  public void close() {
    try {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    } catch (InterruptException stopped) {
      // It is closed all the same, and the thread is still marked as interrupted.
    }
  }

  private void assignAll(Consumer<String> warnings) {
    Set<TopicPartition> partitions =
        consumer.partitionsFor(kafka.topic(), PATIENCE).stream()
            .map(each -> new TopicPartition(each.topic(), each.partition()))
            .collect(Collectors.toSet());
    if (partitions.isEmpty()) {
      throw new IllegalStateException(
          "Kafka at %s has no topic %s; create it, or check its name"
              .formatted(kafka.servers(), kafka.topic()));
    }
    if (!partitions.equals(consumer.assignment())) {
      consumer.assign(partitions);
      Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions, PATIENCE);
      consumer
          .committed(partitions, PATIENCE)
          .forEach(
              (partition, at) -> {
                long lost = at == null ? 0 : starts.getOrDefault(partition, 0L) - at.offset();
                if (lost > 0) {
                  warnings.accept(
                      "Kafka deleted %s of %s before they were read; raise that topic's retention"
                          .formatted(Words.count(lost, "message"), partition));
                }
              });
    }
  }

  private RuntimeException explain(KafkaException fault) {
    return KafkaErrors.explain(
        kafka, fault, "Read on the topic %s and on the group %s".formatted(kafka.topic(), group));
  }
}
