package dev.joulebook.ingest.meters;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeterListTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      intervall_s: 2    | the key 'intervall_s' is unknown; did you mean interval_s? (line 5)
      interval_s: 0     | interval_s is '0'; it must be from 0.01 to 900 (line 5)
      channel: 1        | the key 'channel' is unknown here, as it has no effect beside the others; remove it (line 5)
      password: hunter2 | password does not belong in this file; use password_env or password_file (line 5)
      fingerprint: ab   | fingerprint needs a url that starts with https:// (line 5)
      password_file: no | the file that password_file names cannot be read; check its path and mode (line 3)
      """)
  void anErrorNamesTheEntryAndTheLine(String key, String message) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("meters.yaml"),
            "meters:\n  - type: rapl\n  - type: redfish\n    url: http://127.0.0.1:1\n    " + key);
    assertThatThrownBy(() -> MeterList.read(file, "h"))
        .hasMessage(file + ": entry 2 of meters: " + message);
  }
}
