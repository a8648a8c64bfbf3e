package dev.joulebook.ingest.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.event.EventReader;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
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

  private final byte[] key = UUID.randomUUID().toString().getBytes(UTF_8);
  // A random start spreads many small publishers over the partitions.
  private int next = new Random().nextInt(1 << 16);

  /** Rides out a broker's restart, for up to two minutes. */
  public Publisher(KafkaAccess kafka) {
    this(kafka, Map.of());
  }

  /**
   * For a broker in this process, where compressing, and each further request, only takes time from
   * the same cores.
   */
  public static Publisher local(KafkaAccess kafka) {
    return new Publisher(
        kafka, Map.of("compression.type", "none", "send.buffer.bytes", -1, "batch.size", 2 << 20));
  }

  /** Gives up within seconds, for a caller that keeps its messages and tries again. */
  public static Publisher impatient(KafkaAccess kafka) {
    return new Publisher(
        kafka,
        Map.of(
            "max.block.ms",
            5000,
            "request.timeout.ms",
            10_000,
            "delivery.timeout.ms",
            10_000,
            "buffer.memory",
            2 << 20,
            // Compressing would load a native library, and these messages are small.
            "compression.type",
            "none"));
  }

  private Publisher(KafkaAccess kafka, Map<String, Object> tuning) {
    this.kafka = kafka;
    Map<String, Object> settings = new HashMap<>();
    settings.put("compression.type", "lz4");
    settings.put("max.request.size", EventReader.LONGEST_MESSAGE);
    settings.put("linger.ms", 0);
    settings.put("retry.backoff.ms", 20);
    settings.put("acks", "all");
    settings.putAll(tuning);
    try {
      producer =
          new KafkaProducer<>(
              kafka.over(settings), new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException unusable) {
      throw explain(unusable);
    }
  }

  /** The Kafka key of this publisher's messages, and of no other's. */
  public String key() {
    return new String(key, UTF_8);
  }

  /**
   * How far {@code clock} is at least ahead of the broker's, from the time that the broker stamps
   * on an empty line. Empty where the topic keeps producers' own timestamps.
   */
  public OptionalLong clockSkewMs(Clock clock) throws InterruptedException {
    // Connects first, so that the trip below is short.
    partitions();
    long before = clock.millis();
    long marker = Math.max(0, before - 60_007);
    try {
      Future<RecordMetadata> sent =
          producer.send(new ProducerRecord<>(kafka.topic(), 0, marker, key, new byte[] {'\n'}));
      // Or the user's linger.ms would be part of the trip.
      producer.flush();
      long stamped = sent.get().timestamp();
      long after = clock.millis();
      return stamped == marker
          ? OptionalLong.empty()
          : OptionalLong.of(stamped < before ? before - stamped : Math.min(0, after - stamped));
    } catch (ExecutionException | KafkaException fault) {
      throw explain(fault);
    }
  }

  public int partitions() {
    try {
      return producer.partitionsFor(kafka.topic()).size();
    } catch (KafkaException unreachable) {
      throw explain(unreachable);
    }
  }

  /** Sends to the partitions in turn; {@link #flush} says whether it arrived. */
  public void send(byte[] message) {
    next = (next + 1) % partitions();
    send(next, message);
  }

  /** Sends to the partition that {@link #send(byte[])} last took. */
  public void sendBeside(byte[] message) {
    send(next % partitions(), message);
  }

  public void send(int partition, byte[] message) {
    requireNoFailure();
    try {
      Future<RecordMetadata> unused =
          producer.send(
              new ProducerRecord<>(kafka.topic(), partition, key, message),
              (stored, fault) -> {
                if (fault != null) {
                  failure.compareAndSet(null, fault);
                }
              });
    } catch (KafkaException refused) {
      // A denial that the producer already knows of is thrown, not called back.
      throw explain(refused);
    }
  }

  /** Returns once the broker has acknowledged every message so far. */
  public void flush() {
    producer.flush();
    requireNoFailure();
  }

  /**
   * Returns once the broker has acknowledged these lines: as one message, or as several where the
   * topic takes none that large.
   */
  public void deliverLines(byte[] lines) {
    if (lines.length == 0) {
      return;
    }
    send(lines);
    producer.flush();
    int cut = lines.length / 2;
    while (cut > 0 && lines[cut - 1] != '\n') {
      cut--;
    }
    if (cut > 0 && failure.get() instanceof RecordTooLargeException) {
      failure.set(null);
      deliverLines(Arrays.copyOf(lines, cut));
      deliverLines(Arrays.copyOfRange(lines, cut, lines.length));
    }
    requireNoFailure();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private RuntimeException explain(Exception fault) {
    return KafkaErrors.explain(kafka, fault, "Write on the topic " + kafka.topic());
  }

  private void requireNoFailure() {
    Exception fault = failure.getAndSet(null);
    if (fault != null) {
      throw explain(fault);
    }
  }
}
