package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingTest {
  private static final String ROW = "1772445600,rack\n";

  @TempDir Path folder;

  private Line lastLine(String text, String charset) throws IOException {
    List<Line> lines = new ArrayList<>();
    new InputFile(Files.write(folder.resolve("t.csv"), text.getBytes(charset)))
        .eachLine(lines::add);
    return lines.get(lines.size() - 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM", "windows-1252"})
  void aLoneAccentFarDownTheFileIsReadAsWritten(String charset) throws IOException {
    for (String cell : List.of("Büro", "µJ", "£5", "5 €", "1\u00a0234", "Größe")) {
      assertThat(lastLine(ROW.repeat(5000) + cell, charset).requireIntact()).isEqualTo(cell);
    }
  }

  @Test
  void utf8IsReadAsWrittenAfterMegabytesOfAscii() throws IOException {
    String cell = "Büro 1\u00a0234 \uFFFD";
    assertThat(lastLine(ROW.repeat(300_000) + cell, "UTF-8").requireIntact()).isEqualTo(cell);
    String acrossTheSamplesEnd = "a".repeat((4 << 20) - 2) + "\nü";
    assertThat(lastLine(acrossTheSamplesEnd, "UTF-8").requireIntact()).isEqualTo("ü");
  }

  @Test
  void validUtf8IsNeverTakenForAnythingElse() throws IOException {
    Random random = new Random(14);
    List<String> starts = List.of("", ROW, "\u001b(B\u001b[m", "~{");
    for (int i = 0; i < 3000; i++) {
      int point = 0x80 + random.nextInt(List.of(0x80, 0x800, 0xD000, 0x10FF00).get(i % 4));
      String text =
          starts.get(random.nextInt(starts.size()))
              + ("a" + Character.toString(point) + "b,1\n").repeat(1 + random.nextInt(8));
      assertThat(Encoding.of(new ByteArrayInputStream(text.getBytes(UTF_8))).charset())
          .as(text)
          .isEqualTo(UTF_8);
    }
  }

  @Test
  void windows1252AfterMegabytesOfAsciiNamesTheRemedy() throws IOException {
    assertThatThrownBy(lastLine(ROW.repeat(300_000) + "£5\n", "windows-1252")::requireIntact)
        .hasMessageContainingAll("not UTF-8", "save the file as UTF-8");
  }
}
