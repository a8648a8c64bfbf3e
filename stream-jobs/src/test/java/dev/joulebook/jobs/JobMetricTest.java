package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.jobs.parquet.ParquetFiles;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.result.PowerReach;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.SettleOrder;
import dev.joulebook.storage.StorageFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.operators.StreamFlatMap;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobMetricTest {
  private static final long HOUR = 1_772_445_600L * Times.SECOND;

  private static final String LINES =
      """
        {"type":"run","run":"a"}
        {"type":"run","run":"b"}
        no event
        {"type":"run","run":"gone"}
        """;

  private final CountedMetrics metrics = new CountedMetrics();

  @TempDir Path folder;

  @Test
  void theArchiveJobCountsEventsRejectsAndWhatWasDeleted() throws Exception {
    Deletion gone = Deletion.of(Deletion.Scope.RUN, "gone").at(HOUR);

    BatchWriter batch = new BatchWriter();
    List.of("a", "gone").forEach(run -> batch.add(Request.builder(run, "1", HOUR, HOUR).build()));
    batch.add(Call.builder("gone", "1", HOUR, HOUR).build());
    Archiver archiver = new Archiver(new Archiver.Scope(null, List.of(gone), null), metrics.task);
    try (TableFiles files = new TableFiles(staging().storage(), "staged")) {
      for (byte[] message : List.of(LINES.getBytes(UTF_8), batch.message())) {
        archiver.write(new KafkaMessage("events", 0, 0, 0, null, message), files);
      }
    }

    assertThat(metrics.counts())
        .isEqualTo(Map.of("events", 4L, "rejects", 1L, "deletedEvents", 2L));
  }

  @Test
  void theLiveJobCountsWhatItReads() throws Exception {
    decode(new LiveJob.Decoder("events.live"));

    assertThat(metrics.counts()).isEqualTo(Map.of("events", 3L, "rejects", 1L));
  }

  @Test
  void runsAreCountedByWhatBecameOfThem() throws Exception {
    String digest =
        settle(new SettleJob.Runs(List.of(run(0, "")), staging()), 1).get(0).result().inputDigest();

    settle(
        new SettleJob.Runs(
            List.of(run(0, ""), run(0, ""), run(0, digest), run(Integer.MAX_VALUE, "")), staging()),
        4);

    assertThat(metrics.counts())
        .isEqualTo(Map.of("runsSettled", 2L, "runsUnchanged", 1L, "runsSetAside", 1L));
  }

  @Test
  void hoursAreCountedLikewise() throws Exception {
    ParquetFiles.write(
        folder.resolve("good"),
        Stream.of(HOUR, HOUR + Times.SECOND)
            .map(at -> new PowerSample("h", "pdu", Boundary.WALL, at, 360.0, null, null, 0))
            .toList());
    Files.writeString(folder.resolve("bad"), "no Parquet");

    settle(new SettleJob.Hours(List.of(hour("good"), hour("bad"), hour("good")), staging()), 3);

    assertThat(metrics.counts()).isEqualTo(Map.of("hourResults", 2L, "hoursSetAside", 1L));
  }

  private StorageFolder staging() {
    return new StorageFolder(folder.toString(), "staged");
  }

  private static RunOrder run(long requests, String lastDigest) {
    return new RunOrder(
        new SettleOrder("r", 1, lastDigest, 1, true, List.of(), List.of(), List.of()),
        "{}",
        new RunOrder.Size(requests, 0, 0),
        new PowerReach(List.of("h"), HOUR, HOUR + 1),
        List.of());
  }

  private static HoursOrder hour(String file) {
    HoursOrder.Host host =
        new HoursOrder.Host("h", List.of(new HoursOrder.Hour(HOUR, 0, 0)), List.of());
    return new HoursOrder(1, List.of(host), List.of(file));
  }

  private <R> List<R> settle(FlatMapFunction<Long, R> function, int orders) throws Exception {
    try (OneInputStreamOperatorTestHarness<Long, R> harness =
        new OneInputStreamOperatorTestHarness<>(
            new StreamFlatMap<>(function), metrics.environment())) {
      harness.open();
      for (long order = 0; order < orders; order++) {
        harness.processElement(order, 0);
      }
      return harness.extractOutputValues();
    }
  }

  private <T> void decode(KafkaRecordDeserializationSchema<T> decoder) throws Exception {
    decoder.open(
        new DeserializationSchema.InitializationContext() {
          @Override
          public MetricGroup getMetricGroup() {
            return metrics.task;
          }

          @Override
          public UserCodeClassLoader getUserCodeClassLoader() {
            return SimpleUserCodeClassLoader.create(JobMetricTest.class.getClassLoader());
          }
        });
    decoder.deserialize(
        new ConsumerRecord<>("events", 0, 0, null, LINES.getBytes(UTF_8)),
        new ListCollector<>(new ArrayList<>()));
  }
}
