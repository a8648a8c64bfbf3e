package dev.joulebook.ingest.collect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskBufferTest {
  @TempDir Path folder;

  private static String drain(DiskBuffer buffer) throws Exception {
    StringBuilder text = new StringBuilder();
    while (!buffer.awaitEmpty(Duration.ZERO)) {
      DiskBuffer.Held held = buffer.oldest();
      text.append(new String(held.message(), UTF_8));
      buffer.remove(held.file());
    }
    return text.toString();
  }

  @Test
  void whatWasNotAcknowledgedOutlivesACrashInMidWrite() throws Exception {
    try (DiskBuffer buffer = DiskBuffer.open(folder, 1 << 20)) {
      buffer.append("one\n".getBytes(UTF_8));
      buffer.append("two\n".getBytes(UTF_8));
      buffer.append("a third line, which the crash cuts\n".getBytes(UTF_8));
      try (FileChannel file = FileChannel.open(buffer.oldest().file(), StandardOpenOption.WRITE)) {
        file.truncate(file.size() - 20);
      }
    }
    try (DiskBuffer buffer = DiskBuffer.open(folder, 1 << 20)) {
      buffer.append("four\n".getBytes(UTF_8));
      assertThat(drain(buffer)).isEqualTo("one\ntwo\nfour\n");
    }
  }

  @Test
  void aFileThatIsBeingSentTakesNoMore() throws Exception {
    try (DiskBuffer buffer = DiskBuffer.open(folder, 1 << 20)) {
      buffer.append("one\n".getBytes(UTF_8));
      DiskBuffer.Held sent = buffer.oldest();
      buffer.append("two\n".getBytes(UTF_8));
      buffer.remove(sent.file());
      assertThat(drain(buffer)).isEqualTo("two\n");
    }
  }

  @Test
  void aFullBufferDropsItsOldest() throws Exception {
    Random random = new Random(1);
    List<Boolean> dropped = new ArrayList<>();
    try (DiskBuffer buffer = DiskBuffer.open(folder, 1 << 20)) {
      for (int i = 0; i < 10; i++) {
        byte[] noise = new byte[300_000];
        random.nextBytes(noise);
        dropped.add(
            buffer.append((i + Base64.getEncoder().encodeToString(noise) + "\n").getBytes(UTF_8)));
      }
      assertThat(dropped).startsWith(false, false, false, true);
      assertThat(drain(buffer).lines().map(line -> line.charAt(0))).containsExactly('7', '8', '9');
    }
  }

  @Test
  void twoAgentsNeverShareAFolder() throws IOException {
    try (DiskBuffer one = DiskBuffer.open(folder, 1);
        DiskBuffer other = DiskBuffer.open(folder, 1)) {
      assertThat(one.folder()).isNotEqualTo(other.folder());
    }
  }
}
