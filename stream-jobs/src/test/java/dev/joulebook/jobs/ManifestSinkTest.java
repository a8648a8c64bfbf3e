package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestSinkTest {
  private static final String READING =
      """
      {"type":"power","host":"h","meter":"m","boundary":"wall","watts":1,"sampled_at":1772445600}
      """;

  @TempDir Path folder;

  private ManifestSink.Writer writer(int task) {
    return new ManifestSink.Writer(
        new StorageFolder(folder.toString(), "job").storage(),
        "job",
        Map.of(),
        task,
        new Archiver(new Archiver.Scope(null, List.of(), null), new CountedMetrics().task));
  }

  private static KafkaMessage message(long offset, String lines) {
    return new KafkaMessage("events", 0, offset, 0, null, lines.getBytes(UTF_8));
  }

  private Path demand() {
    return folder.resolve("job").resolve(ArchiveManifest.DEMAND + 0);
  }

  @Test
  void aRunsEventAsksForCheckpoints() throws IOException {
    try (ManifestSink.Writer writer = writer(0)) {
      writer.write(message(0, EventWriter.line(new RunEnd("r", 1, 0))), null);
      assertThat(demand()).exists();
    }
  }

  @Test
  void tasksThatAskAtOnceDoNotFailEachOther() throws Exception {
    int tasks = 4;
    CyclicBarrier together = new CyclicBarrier(tasks);
    KafkaMessage awaited = message(0, EventWriter.line(new RunEnd("r", 1, 0)));
    List<Callable<Void>> turns = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      int own = task;
      turns.add(
          () -> {
            try (ManifestSink.Writer writer = writer(own)) {
              together.await();
              writer.write(awaited, null);
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(tasks);
    try {
      assertThat(threads.invokeAll(turns)).allSatisfy(Future::get);
    } finally {
      threads.shutdown();
    }
    assertThat(folder.resolve("job").toFile().list())
        .filteredOn(name -> name.startsWith(ArchiveManifest.DEMAND))
        .hasSize(tasks);
  }

  @Test
  void readingsAskOnlyWhenOneCheckpointWouldHaveMany() throws IOException {
    try (ManifestSink.Writer writer = writer(0)) {
      for (int batch = 0; batch < 2; batch++) {
        writer.flush(false);
        writer.write(message(batch, READING.repeat(ManifestSink.Writer.ROWS_OF_A_TRICKLE)), null);
      }
      assertThat(demand()).doesNotExist();
      writer.write(message(2, READING), null);
      assertThat(demand()).exists();
    }
  }
}
