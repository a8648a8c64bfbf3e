package dev.joulebook.jobs;

import dev.joulebook.jobs.parquet.ParquetSink;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.storage.StorageFolder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Decodes Kafka's events into Parquet files; what it cannot read becomes a reject. There is no
 * shuffle, so the events of one partition are committed in their order.
 */
public final class ArchiveJob {
  /** The continuous job's own; the controller asks for more while events are awaited. */
  public static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(10);

  private ArchiveJob() {}

  /**
   * Archives one publisher's messages, which lie between two sets of offsets by partition, and
   * ends.
   */
  public static JobGraph between(
      EventTopic topic,
      String key,
      Map<Integer, Long> from,
      Map<Integer, Long> to,
      StorageFolder staging,
      int parallelism) {
    return bounded(topic, new Archiver.Scope(key, List.of(), null), from, to, staging, parallelism);
  }

  /**
   * Archives again what was published about the subjects of some deletions after they were made,
   * and ends. Stored rows do not say when they were published, so a deletion removes these too.
   *
   * @param known all deletions, the {@code pending} ones among them
   */
  public static JobGraph afterDeletions(
      EventTopic topic,
      List<Deletion> pending,
      List<Deletion> known,
      Map<Integer, Long> from,
      Map<Integer, Long> to,
      StorageFolder staging) {
    return bounded(
        topic,
        new Archiver.Scope(null, List.copyOf(known), List.copyOf(pending)),
        from,
        to,
        staging,
        1);
  }

  private static JobGraph bounded(
      EventTopic topic,
      Archiver.Scope scope,
      Map<Integer, Long> from,
      Map<Integer, Long> to,
      StorageFolder staging,
      int parallelism) {
    KafkaSourceBuilder<KafkaMessage> source =
        topic
            .<KafkaMessage>source("import")
            .setStartingOffsets(offsets(topic, from))
            .setBounded(offsets(topic, to))
            // A job that has read everything still waits out one fetch before it ends.
            .setProperty(
                "fetch.max.wait.ms", topic.client().getOrDefault("fetch.max.wait.ms", "100"));
    return graph(
        source, new BoundedSink(staging, scope), Jobs.once(), parallelism, "joulebook-import");
  }

  /**
   * Archives the topic from these offsets on, for good. Each checkpoint stages files with a
   * manifest. The catalog holds the offsets, so no checkpoint is ever restored: after a failure the
   * job ends, and is submitted again from there.
   *
   * @param group names the job, and the consumer group that shows its lag; it never resumes from
   *     that
   * @param deletions what these took back is not archived again
   */
  public static JobGraph continuous(
      EventTopic topic,
      String group,
      Map<Integer, Long> from,
      StorageFolder staging,
      List<Deletion> deletions,
      int parallelism) {
    Configuration settings = Jobs.once();
    settings.addAll(
        Configuration.fromMap(
            Map.of(
                "execution.checkpointing.interval", CHECKPOINT_INTERVAL.toSeconds() + " s",
                "execution.checkpointing.timeout", "2 min",
                "execution.checkpointing.storage", "jobmanager",
                "execution.checkpointing.externalized-checkpoint-retention",
                    "NO_EXTERNALIZED_CHECKPOINTS",
                "state.backend.type", "hashmap")));
    KafkaSourceBuilder<KafkaMessage> source =
        topic
            .<KafkaMessage>source("archive")
            .setStartingOffsets(offsets(topic, from))
            .setGroupId(group)
            .setProperty("commit.offsets.on.checkpoint", "true")
            .setProperty("partition.discovery.interval.ms", "30000");
    return graph(
        source,
        new ManifestSink(
            staging, new HashMap<>(from), new Archiver.Scope(null, List.copyOf(deletions), null)),
        settings,
        parallelism,
        group);
  }

  private static JobGraph graph(
      KafkaSourceBuilder<KafkaMessage> source,
      Sink<KafkaMessage> sink,
      Configuration settings,
      int parallelism,
      String name) {
    StreamExecutionEnvironment environment = Jobs.environment(settings, parallelism);
    environment
        .fromSource(
            source.setDeserializer(new Reader()).build(),
            WatermarkStrategy.noWatermarks(),
            "events")
        .uid("archive-events")
        .sinkTo(sink)
        .name("archive")
        .uid("archive-files");
    return Jobs.graph(environment, name);
  }

  private static OffsetsInitializer offsets(EventTopic topic, Map<Integer, Long> byPartition) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    byPartition.forEach(
        (partition, at) -> offsets.put(new TopicPartition(topic.name(), partition), at));
    return OffsetsInitializer.offsets(offsets);
  }

  /** The sink decodes, since events in columns cannot pass between operators. */
  private record Reader() implements KafkaRecordDeserializationSchema<KafkaMessage> {
    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<KafkaMessage> out) {
      out.collect(KafkaMessage.of(record));
    }

    @Override
    public TypeInformation<KafkaMessage> getProducedType() {
      return TypeInformation.of(KafkaMessage.class);
    }
  }

  /** Stages the files of a job that ends. Whoever ordered the job commits them if it succeeds. */
  private record BoundedSink(StorageFolder staging, Archiver.Scope scope)
      implements Sink<KafkaMessage> {
    @Override
    public SinkWriter<KafkaMessage> createWriter(WriterInitContext task) {
      Archiver archiver = new Archiver(scope, task.metricGroup());
      return ParquetSink.writer(staging, archiver::write);
    }
  }
}
