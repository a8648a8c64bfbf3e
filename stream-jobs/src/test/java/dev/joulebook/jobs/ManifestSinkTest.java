package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestSinkTest {
  private static final String READING =
      """
      {"type":"power","host":"h","meter":"m","boundary":"wall","watts":1,"sampled_at":1772445600}
      """;

  @TempDir Path folder;

  private ManifestSink.Writer writer() {
    return new ManifestSink.Writer(
        new StorageFolder(folder.toString(), "job").storage(),
        "job",
        Map.of(),
        0,
        new Archiver(new Archiver.Scope(null, List.of(), null), new CountedMetrics().task));
  }

  private static KafkaMessage message(long offset, String lines) {
    return new KafkaMessage("events", 0, offset, 0, null, lines.getBytes(UTF_8));
  }

  private Path demand() {
    return folder.resolve("job").resolve(ArchiveManifest.DEMAND);
  }

  @Test
  void aRunsEventAsksForCheckpoints() throws IOException {
    try (ManifestSink.Writer writer = writer()) {
      writer.write(message(0, EventWriter.line(new RunEnd("r", 1, 0))), null);
      assertThat(demand()).exists();
    }
  }

  @Test
  void readingsAskOnlyWhenOneCheckpointWouldHaveMany() throws IOException {
    try (ManifestSink.Writer writer = writer()) {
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
