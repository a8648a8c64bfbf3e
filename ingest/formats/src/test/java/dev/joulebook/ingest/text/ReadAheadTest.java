package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadAheadTest {
  @Test
  void linesKeepTheirOrderAndNumbersAcrossBatches(@TempDir Path folder) throws IOException {
    Random random = new Random(51);
    List<String> lines = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int number = 1; number <= 40_000; number++) {
      int length = number % 9000 == 0 ? 300_000 : random.nextInt(300);
      String line =
          length < 3
              ? " ".repeat(length)
              : (random.nextInt(5) == 0 ? "slow" : "fast") + number + ".".repeat(length);
      lines.add(line);
      if (!line.isBlank()) {
        expected.add(line.startsWith("fast") ? line : number + ":" + line);
      }
    }
    List<String> seen = new ArrayList<>();
    new InputFile(Files.writeString(folder.resolve("lines"), String.join("\r\n", lines)))
        .<String>eachLine(
            (bytes, ends) ->
                IntStream.range(0, ends.length)
                    .mapToObj(
                        i -> {
                          int from = i == 0 ? 0 : ends[i - 1];
                          return bytes[from] == 'f'
                              ? new String(bytes, from, ends[i] - from, UTF_8)
                              : null;
                        })
                    .toList(),
            seen::add,
            line -> seen.add(line.number() + ":" + line.text()));
    assertThat(seen).isEqualTo(expected);
  }
}
