package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From 256 MiB on, Kafka and Flink start before the input has been read. */
@Tag("system")
class LargeImportTest {
  private static final int LARGE_BYTES = 256 << 20;
  private static final List<String> RUN = Events.steady("good", 0, "");
  private static final List<String> POWER = Events.wall(-5, 105, t -> 360);

  @Test
  void aRefusalLeavesNothingBehindAndTheNextImportGivesTheSmallFilesFigures(@TempDir Path folder)
      throws IOException {
    Product small = new Product(folder.resolve("small"));
    Path plain = small.write("run.jsonl", RUN, POWER, List.of("{\"type\":\"requst\"}"));
    small.run("import", plain);
    Product large = new Product(folder.resolve("large"));
    Path padded = padded(plain, large.folder.resolve("run.jsonl"));

    Product.Outcome refused = large.attempt("import", padded, "--strict");
    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err()).contains("requst");
    assertThat(large.sql("FROM requests")).isEmpty();

    large.run("import", padded);
    assertThat(large.figures()).isNotEmpty().isEqualTo(small.figures());
  }

  /** Spaces make it large, and cost no time after the parser. */
  private static Path padded(Path from, Path to) throws IOException {
    List<String> lines = Files.readAllLines(from);
    String spaces = " ".repeat(LARGE_BYTES / lines.size());
    try (Writer out = Files.newBufferedWriter(to)) {
      for (String line : lines) {
        out.write(line + spaces + "\n");
      }
    }
    return to;
  }
}
