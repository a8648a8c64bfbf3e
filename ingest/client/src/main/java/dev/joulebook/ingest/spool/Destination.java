package dev.joulebook.ingest.spool;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import java.time.Clock;
import java.util.OptionalLong;

/** Where a {@link Relay} sends its events. After a failure it is closed, and another is opened. */
public interface Destination extends AutoCloseable {
  /** For messages: the broker, or the server. */
  String name();

  /** Returns once Kafka has these lines. */
  void deliverLines(byte[] lines);

  /** How far a clock is at least ahead of the destination's; empty where that cannot be told. */
  OptionalLong clockSkewMs(Clock clock) throws InterruptedException;

  @Override
  void close();

  static Destination kafka(KafkaAccess kafka) {
    return new Broker(Publisher.impatient(kafka));
  }

  /** Kafka itself. */
  record Broker(Publisher publisher) implements Destination {
    @Override
    public String name() {
      return "the broker";
    }

    @Override
    public void deliverLines(byte[] lines) {
      publisher.deliverLines(lines);
    }

    @Override
    public OptionalLong clockSkewMs(Clock clock) throws InterruptedException {
      return publisher.clockSkewMs(clock);
    }

    @Override
    public void close() {
      publisher.close();
    }
  }
}
