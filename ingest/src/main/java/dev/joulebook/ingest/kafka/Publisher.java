package dev.joulebook.ingest.kafka;

import dev.joulebook.model.event.EventReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages of events to one topic. Sending again after a failure may repeat events on the
 * topic; settling and the views drop repeats.
 */
public final class Publisher implements AutoCloseable {
  private final KafkaAccess kafka;
  private final KafkaProducer<byte[], byte[]> producer;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  private int next;

  public Publisher(KafkaAccess kafka) {
    this.kafka = kafka;
    Map<String, Object> settings = new HashMap<>();
    settings.put("compression.type", "lz4");
    settings.put("max.request.size", EventReader.LONGEST_MESSAGE);
    settings.put("linger.ms", 0);
    settings.put("retry.backoff.ms", 20);
    settings.putAll(kafka.clientSettings());
    // Not the user's to lower: an acknowledged event must not be lost.
    settings.put("acks", "all");
    try {
      producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException unusable) {
      throw kafka.explain(unusable);
    }
  }

  public int partitions() {
    try {
      return producer.partitionsFor(kafka.topic()).size();
    } catch (KafkaException unreachable) {
      throw kafka.explain(unreachable);
    }
  }

  /** Sends to the partitions in turn; {@link #flush} says whether it arrived. */
  public void send(byte[] message) {
    next = (next + 1) % partitions();
    send(next, message);
  }

  public void send(int partition, byte[] message) {
    requireNoFailure();
    Future<RecordMetadata> unused =
        producer.send(
            new ProducerRecord<>(kafka.topic(), partition, null, message),
            (stored, fault) -> {
              if (fault != null) {
                failure.compareAndSet(null, fault);
              }
            });
  }

  /** Returns once the broker has acknowledged every message so far. */
  public void flush() {
    producer.flush();
    requireNoFailure();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private void requireNoFailure() {
    Exception fault = failure.getAndSet(null);
    if (fault != null) {
      throw kafka.explain(fault);
    }
  }
}
