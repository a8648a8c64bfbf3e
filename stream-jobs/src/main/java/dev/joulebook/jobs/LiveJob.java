package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.energy.live.CallWindow;
import dev.joulebook.energy.live.Signals;
import dev.joulebook.jobs.live.LiveTopology;
import dev.joulebook.model.Times;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.model.live.Signal;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Joins load and power in event-time windows while runs and services are going, and publishes a
 * snapshot per window. It is disposable: it takes no checkpoints, and after a failure is submitted
 * afresh.
 */
public final class LiveJob {
  /** How long a window waits for its events; agents send once a second. */
  private static final long ALLOWED_DELAY_MS = 4000;

  /** Catches a contract that is published, but not yet archived, when the job starts. */
  private static final long LOOK_BACK_MS = 30_000;

  private LiveJob() {}

  /**
   * Its operators share slots, so it takes as many as its parallelism.
   *
   * @param underWay the runs whose contracts were published before the job starts
   */
  public static JobGraph of(
      EventTopic topic, List<Signal.Hardware> underWay, String name, int parallelism) {
    // Each watermark and each flush wakes every task, which an idle serve would spend its time on.
    Configuration settings =
        Jobs.once()
            .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ofMillis(500))
            .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(200));
    StreamExecutionEnvironment environment = Jobs.environment(settings, parallelism);
    long nowMs = System.currentTimeMillis();
    DataStream<Signal> signals =
        environment
            .fromSource(
                topic
                    .<Signal>source("live", topic.liveName())
                    .setStartingOffsets(OffsetsInitializer.timestamp(nowMs - LOOK_BACK_MS))
                    .setDeserializer(new Decoder(topic.liveName()))
                    .build(),
                WatermarkStrategy.noWatermarks(),
                "events")
            .uid("live-events")
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Signal>forGenerator(context -> new ClockWatermarks()))
            .uid("live-time");
    List<Signal> known = underWay.stream().map(run -> Signal.of(run, nowMs)).toList();
    LiveTopology.snapshots(
            signals,
            known.isEmpty()
                ? List.of()
                : List.of(
                    environment
                        .fromData(known, TypeInformation.of(Signal.class))
                        .name("contracts")
                        .uid("live-contracts")))
        .sinkTo(snapshots(topic))
        .uid("live-snapshots")
        .setParallelism(1);
    return Jobs.graph(environment, name);
  }

  private static KafkaSink<String> snapshots(EventTopic topic) {
    Properties client = new Properties();
    client.putAll(topic.client());
    client.put("register.producer.metrics", "false");
    return KafkaSink.<String>builder()
        .setKafkaProducerConfig(client)
        .setDeliveryGuarantee(DeliveryGuarantee.NONE)
        .setRecordSerializer(
            KafkaRecordSerializationSchema.builder()
                .setTopic(topic.liveName())
                .setValueSerializationSchema(new SimpleStringSchema())
                .build())
        .build();
  }

  /**
   * Time follows the clock, not the data: no idle partition holds it, and no stray timestamp moves
   * it.
   */
  private static final class ClockWatermarks implements WatermarkGenerator<Signal> {
    @Override
    public void onEvent(Signal signal, long timestamp, WatermarkOutput output) {}

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      output.emitWatermark(new Watermark(System.currentTimeMillis() - ALLOWED_DELAY_MS));
    }
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  static final class Decoder implements KafkaRecordDeserializationSchema<Signal> {
    private static final long serialVersionUID = 1L;

    private final String liveTopic;
    private transient EventCounters read;

    /** The windows of calls that ended before this had closed when the job started. */
    private transient long firstCallAt;

    Decoder(String liveTopic) {
      this.liveTopic = liveTopic;
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) {
      read = EventCounters.in(context.getMetricGroup());
      firstCallAt = (System.currentTimeMillis() - CallWindow.WAIT_MS) * Times.MILLISECOND;
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> message, Collector<Signal> signals) {
      // Not the message's timestamp: on a topic that keeps producers' own, that may be as wrong.
      long now = System.currentTimeMillis();
      if (message.topic().equals(liveTopic)) {
        terms(message).ifPresent(terms -> signals.collect(Signal.of(terms, now)));
        return;
      }
      Messages.decode(
          KafkaMessage.of(message),
          event -> {
            read.count(event);
            Signals.of(event, now)
                .filter(signal -> signal.call() == null || signal.call().endedAt() >= firstCallAt)
                .ifPresent(signals::collect);
          });
    }

    private static Optional<LiveTerms> terms(ConsumerRecord<byte[], byte[]> message) {
      try {
        return Arrays.equals(message.key(), LiveTerms.KEY.getBytes(UTF_8))
                && message.value() != null
            ? Optional.ofNullable(LiveTerms.parse(message.value()))
            : Optional.empty();
      } catch (IOException ofAnotherRelease) {
        // This release's own come within seconds.
        return Optional.empty();
      }
    }

    @Override
    public TypeInformation<Signal> getProducedType() {
      return TypeInformation.of(Signal.class);
    }
  }
}
