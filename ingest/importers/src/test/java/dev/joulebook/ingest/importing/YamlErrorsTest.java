package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class YamlErrorsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      model: m/modle: n                  | did you mean model | 2
      ```yaml/model: m/modle: n/```      | did you mean model | 3
      model: m/success:/  slo_ttft_ms: x | slo_ttft_ms is 'x' | 3
      """)
  void aContractsErrorNamesItsLine(String lines, String reason, int line) throws IOException {
    Path file = Files.writeString(folder.resolve("c.yaml"), lines.replace('/', '\n'));
    assertThatThrownBy(() -> Settings.load(file, null))
        .hasMessageContainingAll("c.yaml: ", reason)
        .hasMessageEndingWith("(line " + line + ")");
  }

  @Test
  void anAssignmentsErrorNamesItsLine() {
    String list =
        """
        valid_from: 2026-03-01
        assignments:
          - {host: a, team: t}
          - host: b
            team: t
            accelerators: many
        """;
    assertThatThrownBy(() -> new Imports(folder).load("a.yaml", list))
        .hasMessageContainingAll("a.yaml: assignment 2: accelerators is 'many'", "(line 6)");
  }
}
