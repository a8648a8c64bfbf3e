package dev.joulebook.jobs;

import dev.joulebook.jobs.parquet.ParquetSink;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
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
  private ArchiveJob() {}

  /** Archives the messages between two sets of offsets, by partition, and ends. */
  public static JobGraph between(
      EventTopic topic,
      Map<Integer, Long> from,
      Map<Integer, Long> to,
      Path tables,
      int parallelism) {
    KafkaSourceBuilder<ArchiveRow> source =
        topic
            .<ArchiveRow>source("import")
            .setStartingOffsets(offsets(topic, from))
            .setBounded(offsets(topic, to));
    return graph(source, tables, Jobs.once(), parallelism, "joulebook-import");
  }

  private static JobGraph graph(
      KafkaSourceBuilder<ArchiveRow> source,
      Path tables,
      Configuration settings,
      int parallelism,
      String name) {
    StreamExecutionEnvironment environment = Jobs.environment(settings, parallelism);
    environment
        .fromSource(
            source.setDeserializer(new Decoder()).build(),
            WatermarkStrategy.noWatermarks(),
            "events")
        .uid("archive-events")
        .sinkTo(ParquetSink.into(tables, new ArchiveRow.Router()))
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

  private static final class Decoder implements KafkaRecordDeserializationSchema<ArchiveRow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> message, Collector<ArchiveRow> rows) {
      Messages.decode(message, event -> rows.collect(ArchiveRow.of(event)));
    }

    @Override
    public TypeInformation<ArchiveRow> getProducedType() {
      return TypeInformation.of(ArchiveRow.class);
    }
  }
}
