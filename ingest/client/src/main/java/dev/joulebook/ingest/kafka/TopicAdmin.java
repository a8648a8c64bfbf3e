package dev.joulebook.ingest.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates topics, and reads their offsets. */
public final class TopicAdmin implements AutoCloseable {
  private static final int TIMEOUT_MS = 15_000;
  private static final int MOST_TRIES = 2000;
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(5);

  /** Exact classes: a denial by an ACL is a kind of InvalidConfigurationException too. */
  private static final Set<Class<?>> FORBIDDEN_SETTING =
      Set.of(
          PolicyViolationException.class,
          InvalidConfigurationException.class,
          InvalidReplicationFactorException.class,
          InvalidRequestException.class);

  private final KafkaAccess kafka;
  private final Consumer<String> notes;
  private final Admin admin;

  public TopicAdmin(KafkaAccess kafka) {
    this(kafka, note -> {});
  }

  /** {@code notes} hears of what the cluster forbids and Joulebook can do without. */
  public TopicAdmin(KafkaAccess kafka, Consumer<String> notes) {
    this.kafka = kafka;
    this.notes = notes;
    Map<String, Object> settings = new HashMap<>();
    settings.put("request.timeout.ms", TIMEOUT_MS);
    settings.put("default.api.timeout.ms", TIMEOUT_MS);
    settings.put("retry.backoff.ms", 20);
    try {
      admin = Admin.create(kafka.over(settings));
    } catch (KafkaException unusable) {
      throw KafkaErrors.explain(kafka, unusable, onTopic("Describe", kafka.topic()));
    }
  }

  /** Creates the topic of events, unless it is there, and checks that it may be read. */
  public void ensureTopic(int partitions) {
    // Flink would only fail and start again, for ever.
    if (denies(findOrCreate(kafka.topic(), partitions, Map.of()), AclOperation.READ)) {
      throw KafkaErrors.denied(kafka, onTopic("Read", kafka.topic()));
    }
  }

  /** The same for a topic that is written and read, but that no settled figure depends on. */
  public void ensureTopic(String name, int partitions, Map<String, String> more) {
    TopicDescription topic = findOrCreate(name, partitions, more);
    if (denies(topic, AclOperation.READ) || denies(topic, AclOperation.WRITE)) {
      notes.accept(KafkaErrors.denied(kafka, onTopic("Read or Write", name)).reason());
    }
  }

  /** Differs between two topics of one name, on two clusters or before and after a deletion. */
  public String topicId() {
    return describe().topicId().toString();
  }

  /** The offset that the next message will get, by partition. */
  public Map<Integer, Long> endOffsets() {
    return offsets(describe(), OffsetSpec.latest());
  }

  /** The offset of the oldest message that Kafka still holds, by partition. */
  public Map<Integer, Long> startOffsets() {
    return offsets(describe(), OffsetSpec.earliest());
  }

  public Map<Integer, Long> committedOffsets(String group) {
    Map<Integer, Long> offsets = new TreeMap<>();
    await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(), onGroup(group))
        .forEach(
            (partition, at) -> {
              if (at != null && partition.topic().equals(kafka.topic())) {
                offsets.put(partition.partition(), at.offset());
              }
            });
    return offsets;
  }

  public void deleteBefore(Map<Integer, Long> offsets) {
    Map<TopicPartition, RecordsToDelete> records = new HashMap<>();
    offsets.forEach(
        (partition, at) ->
            records.put(
                new TopicPartition(kafka.topic(), partition), RecordsToDelete.beforeOffset(at)));
    if (!records.isEmpty()) {
      await(admin.deleteRecords(records).all(), onTopic("Delete", kafka.topic()));
    }
  }

  private Map<Integer, Long> offsets(TopicDescription topic, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    topic
        .partitions()
        .forEach(each -> wanted.put(new TopicPartition(topic.name(), each.partition()), which));
    Map<Integer, Long> offsets = new TreeMap<>();
    await(admin.listOffsets(wanted).all(), onTopic("Describe", topic.name()))
        .forEach((partition, at) -> offsets.put(partition.partition(), at.offset()));
    return offsets;
  }

  private TopicDescription describe() {
    return requireNonNull(
        await(
                admin.describeTopics(List.of(kafka.topic())).allTopicNames(),
                onTopic("Describe", kafka.topic()))
            .get(kafka.topic()));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  /** Asks first, because a client that may use the topic need not be allowed to create one. */
  private TopicDescription findOrCreate(String name, int partitions, Map<String, String> more) {
    DescribeTopicsOptions withRights =
        new DescribeTopicsOptions().includeAuthorizedOperations(true);
    // Brokers learn of a new topic a moment after it is created.
    for (int tries = 0; tries < MOST_TRIES; tries++) {
      Future<Map<String, TopicDescription>> found =
          admin.describeTopics(List.of(name), withRights).allTopicNames();
      if (failureOf(found).filter(UnknownTopicOrPartitionException.class::isInstance).isEmpty()) {
        TopicDescription topic = requireNonNull(await(found, onTopic("Describe", name)).get(name));
        if (tries > 0) {
          // This waits for the leaders. One that turns a producer's first batch away and takes its
          // second will refuse the first for good, as out of sequence.
          offsets(topic, OffsetSpec.latest());
        }
        return topic;
      }
      if (tries == 0) {
        int brokers = await(admin.describeCluster().nodes(), "Describe on the cluster").size();
        create(TopicPlan.of(name, partitions, brokers, more));
      } else {
        LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
      }
    }
    throw new IllegalStateException(
        "the topic " + name + " was created and does not appear; create it by hand");
  }

  private void create(TopicPlan wanted) {
    String refusal = null;
    for (TopicPlan plan : wanted.withFallbacks()) {
      Throwable failure = failureOf(admin.createTopics(List.of(plan.request())).all()).orElse(null);
      if (failure == null && refusal != null) {
        notes.accept(
            "the cluster forbids %s (%s), so the topic %s has the cluster's default; docs/kafka.md says what that changes"
                .formatted(String.join(", ", wanted.missingFrom(plan)), refusal, wanted.name()));
      }
      if (failure == null || failure instanceof TopicExistsException) {
        return;
      }
      if (!FORBIDDEN_SETTING.contains(failure.getClass())) {
        throw KafkaErrors.explain(kafka, failure, onTopic("Create", wanted.name()));
      }
      refusal =
          requireNonNullElse(
              refusal,
              Words.shorten(String.valueOf(failure.getMessage()), 200)
                  .replaceAll("\\p{Cntrl}", " "));
    }
    throw new BadInputException(
        "Kafka at %s refuses to create the topic %s (%s); create it yourself, as docs/kafka.md shows"
            .formatted(kafka.servers(), wanted.name(), refusal));
  }

  /**
   * Flink only logs a commit that is denied, and Kafka tells no rights on a group that has never
   * committed. A commit for a partition that does not exist is checked, and changes nothing.
   */
  public void requireMayCommit(String group) {
    Map<TopicPartition, OffsetAndMetadata> nowhere =
        Map.of(new TopicPartition(kafka.topic(), Integer.MAX_VALUE), new OffsetAndMetadata(0));
    if (failureOf(admin.alterConsumerGroupOffsets(group, nowhere).all())
        .filter(GroupAuthorizationException.class::isInstance)
        .isPresent()) {
      throw KafkaErrors.denied(kafka, onGroup(group));
    }
  }

  /** A list without Describe, which has just been used, is of a service that does not fill it. */
  private static boolean denies(TopicDescription topic, AclOperation operation) {
    Set<AclOperation> allowed = requireNonNullElse(topic.authorizedOperations(), Set.of());
    return allowed.contains(AclOperation.DESCRIBE) && !allowed.contains(operation);
  }

  private static String onTopic(String operation, String topic) {
    return operation + " on the topic " + topic;
  }

  private static String onGroup(String group) {
    return "Read on the group " + group;
  }

  private static Optional<Throwable> failureOf(Future<?> call) {
    try {
      call.get();
      return Optional.empty();
    } catch (ExecutionException failure) {
      return Optional.of(requireNonNullElse(failure.getCause(), failure));
    } catch (InterruptedException interrupted) {
      throw interrupted(interrupted);
    }
  }

  /** {@code right} is what the call needs of the ACLs. */
  private <T> T await(Future<T> call, String right) {
    try {
      return call.get();
    } catch (ExecutionException failure) {
      throw KafkaErrors.explain(kafka, requireNonNullElse(failure.getCause(), failure), right);
    } catch (InterruptedException interrupted) {
      throw interrupted(interrupted);
    }
  }

  private static IllegalStateException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new IllegalStateException("interrupted while waiting for Kafka", cause);
  }
}
