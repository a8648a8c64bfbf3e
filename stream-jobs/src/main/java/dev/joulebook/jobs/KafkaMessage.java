package dev.joulebook.jobs;

import dev.joulebook.model.Times;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A message of the topic, in a form that Flink serializes without Kryo.
 *
 * @param publishedAt in Unix nanoseconds
 */
@SuppressWarnings("ArrayRecordComponent") // Kafka's own bytes, which nothing changes.
public record KafkaMessage(
    String topic,
    int partition,
    long offset,
    long publishedAt,
    byte @Nullable [] key,
    byte @Nullable [] value) {
  static KafkaMessage of(ConsumerRecord<byte[], byte[]> record) {
    // Where a topic keeps producers' own timestamps, it may be any number.
    long millis = Math.max(0, Math.min(record.timestamp(), Times.END / Times.MILLISECOND));
    return new KafkaMessage(
        record.topic(),
        record.partition(),
        record.offset(),
        millis * Times.MILLISECOND,
        record.key(),
        record.value());
  }

  /** As a reject names it. */
  String origin() {
    return "kafka:" + topic + "/" + partition + "@" + offset;
  }
}
