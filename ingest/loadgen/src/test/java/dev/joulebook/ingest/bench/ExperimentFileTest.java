package dev.joulebook.ingest.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.text.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExperimentFileTest {
  @TempDir Path folder;

  private ConfigReader file(String lines) throws IOException {
    String text = "url: 127.0.0.1\nmodel: m\n" + lines.replace("/", "\n");
    return ConfigReader.of(new InputFile(Files.writeString(folder.resolve("e.yaml"), text)));
  }

  private static Experiment read(ConfigReader reader) {
    return reader.located(() -> new Experiment(reader, Settings.NONE));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      duraton: 5                            | the key 'duraton' is unknown; did you mean duration? | 3
      seed: 1/duration: 30,60               | duration is '30,60'; it must be a number | 4
      seed: 1/api: grpc                     | api is 'grpc' | 4
      rate: 1/speed: 2                      | the key 'speed' is unknown here | 4
      classes: [{name: a}]/turns: 2         | the key 'turns' is unknown here | 4
      steps: [{}]/history: no               | the key 'history' is unknown here | 4
      classes:/- name: a/- weight: 2        | entry 2 of classes: name is missing | 5
      classes:/- name: a/  steps:/  - {}/  - input_tokens: x | entry 1 of classes: entry 2 of steps: input_tokens is 'x' | 7
      contract:/  engine: e/  slo_ttf_ms: 5 | did you mean slo_ttft_ms | 5
      """)
  void anErrorNamesTheKeyAndItsLine(String lines, String reason, int line) {
    assertThatThrownBy(() -> read(file(lines)))
        .hasMessageContainingAll("e.yaml: ", reason)
        .hasMessageEndingWith("(line " + line + ")");
  }

  @Test
  void aBadFlagIsNotBlamedOnTheFile() throws IOException {
    ConfigReader reader = file("repeat: 2");
    reader.override("repeat", "0");
    assertThatThrownBy(() -> read(reader)).hasMessage("repeat is '0'; it must be at least 1");
  }

  @Test
  void aSeedKeepsEveryDigitAndAPathIsRelativeToTheFile() throws IOException {
    Experiment experiment = read(file("seed: 9223372036854775806/meters: m.yaml"));
    assertThat(experiment.seed).isEqualTo(Long.MAX_VALUE - 1);
    assertThat(experiment.meters()).isEqualTo(folder.resolve("m.yaml"));
  }
}
