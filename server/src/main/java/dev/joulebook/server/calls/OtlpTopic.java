package dev.joulebook.server.calls;

import dev.joulebook.ingest.importing.calls.UnreadableBatch;
import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Subscription;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.jobs.EventTopic;
import dev.joulebook.model.BadInputException;
import dev.joulebook.server.api.RunningPipeline;
import dev.joulebook.server.runtime.FailureMessages;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the messages of the Collector's topic into events on ours. It commits an offset only once
 * Kafka has those events, so a restart may repeat spans, which changes no figure, and loses none.
 */
public record OtlpTopic(
    KafkaAccess topic, String group, CallIntake intake, RunningPipeline pipeline) {
  private static final Logger LOG = System.getLogger(OtlpTopic.class.getName());
  private static final Duration POLL = Duration.ofMillis(500);
  private static final long RETRY_MS = 2000;

  /** Runs until the thread is interrupted, through any failure. */
  public void run() throws InterruptedException {
    String reported = "";
    while (true) {
      try (Subscription subscription = new Subscription(topic, group)) {
        while (true) {
          forward(subscription);
          if (reported != null) {
            LOG.log(Level.INFO, "reading spans from the topic " + topic.topic());
            reported = null;
          }
        }
      } catch (RuntimeException failure) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        String problem = FailureMessages.describe(failure);
        if (!problem.equals(reported)) {
          LOG.log(Level.ERROR, "--otlp-topic: " + problem + " (trying again)");
          reported = problem;
        }
      }
      Thread.sleep(RETRY_MS);
    }
  }

  private void forward(Subscription subscription) throws InterruptedException {
    List<Subscription.Message> messages =
        subscription.poll(POLL, warning -> LOG.log(Level.WARNING, warning));
    if (messages.isEmpty()) {
      return;
    }
    CallBatch batch = new CallBatch();
    for (Subscription.Message message : messages) {
      batch.from(
          () -> "kafka:%s/%d@%d".formatted(topic.topic(), message.partition(), message.offset()));
      try {
        intake.spans().read(message.value(), batch);
      } catch (UnreadableBatch broken) {
        batch.reject(broken.fault());
      }
    }
    intake.publish(CallIntake.OTLP, batch, pipeline);
    subscription.commit();
  }

  /**
   * The access to a topic of spans on the events' cluster.
   *
   * @param ownBroker null on another's cluster, where the topic is not ours to create
   */
  public static KafkaAccess beside(
      KafkaAccess events, String topic, @Nullable TopicAdmin ownBroker) {
    if (topic.equals(events.topic())
        || topic.equals(new EventTopic(events.topic(), Map.of()).liveName())) {
      throw new BadInputException(
          "--otlp-topic names Joulebook's own topic; give the Collector another, such as otlp_spans");
    }
    if (ownBroker != null) {
      ownBroker.ensureTopic(topic, 1, Map.of("retention.ms", "86400000", "segment.ms", "3600000"));
    }
    return new KafkaAccess(events.servers(), topic, events.properties());
  }
}
