package dev.joulebook.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileCacheTest {
  @TempDir Path root;

  private FileCache at(int minute) {
    return new FileCache(
        root, 250, Clock.fixed(Instant.EPOCH.plus(Duration.ofMinutes(minute)), ZoneOffset.UTC));
  }

  private List<String> afterTrimming(int minute) throws IOException {
    at(minute).trim();
    return Disk.list(root.resolve("files")).stream()
        .map(file -> file.getFileName().toString())
        .toList();
  }

  @Test
  void beyondItsLimitTheFilesUsedLongestAgoGoUnlessAQueryMayNeedThem() throws IOException {
    int minute = 0;
    for (String name : List.of("a", "b", "c", "d")) {
      at(++minute)
          .add(Files.write(at(minute).draft(), new byte[100]), root.resolve("files/" + name));
    }
    assertThat(at(5).use(root.resolve("files/a"))).isTrue();

    assertThat(afterTrimming(6)).containsExactly("a", "b", "c", "d");
    assertThat(afterTrimming(60)).containsExactly("a", "d");
    assertThat(at(61).use(root.resolve("files/b"))).isFalse();
  }
}
