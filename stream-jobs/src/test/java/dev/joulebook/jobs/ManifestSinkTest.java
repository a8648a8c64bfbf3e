package dev.joulebook.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.storage.StorageFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestSinkTest {
  private static final ArchiveRow READING =
      ArchiveRow.of(
          EventReader.read(
              """
              {"type":"power","host":"h","meter":"m","boundary":"wall","watts":1,"sampled_at":1772445600}"""));

  @TempDir Path folder;

  private ManifestSink.Writer writer() {
    return new ManifestSink.Writer(
        new StorageFolder(folder.toString(), "job").storage(), "job", Map.of(), 0);
  }

  private Path demand() {
    return folder.resolve("job").resolve(ArchiveManifest.DEMAND);
  }

  @Test
  void aRunsEventAsksForCheckpoints() throws IOException {
    try (ManifestSink.Writer writer = writer()) {
      writer.write(ArchiveRow.of(new RunEnd("r", 1, 0)), null);
      assertThat(demand()).exists();
    }
  }

  @Test
  void readingsAskOnlyWhenOneCheckpointWouldHaveMany() throws IOException {
    try (ManifestSink.Writer writer = writer()) {
      for (int batch = 0; batch < 2; batch++) {
        writer.write(ArchiveRow.endOf(0, batch), null);
        writer.flush(false);
        for (int i = 0; i < ManifestSink.Writer.ROWS_OF_A_TRICKLE; i++) {
          writer.write(READING, null);
        }
      }
      assertThat(demand()).doesNotExist();
      writer.write(READING, null);
      assertThat(demand()).exists();
    }
  }
}
