package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.contract.Params;
import dev.joulebook.model.event.RunDeclaration;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PathPatternTest {
  @TempDir Path folder;

  private ImportGroup group(String pattern, String... settings) {
    return new ImportGroup(
        List.of(folder),
        List.of(),
        null,
        null,
        null,
        Settings.parse(List.of(settings), null),
        new PathPattern(pattern));
  }

  private static String load(int tokens) {
    return "sent_at,ended_at,output_tokens\n1772445600,1772445610," + tokens + "\n";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          tp{tp}/c{concurrency}.json | /x/tp4/c16.json.gz                | {'concurrency':16,'params':{'tp':'4'}}
          c{concurrency}             | /c1/code/c8/profile_export.jsonl  | {'concurrency':8}
          util{util}                 | /x/util0.9.json                   | {'params':{'util':'0.9'}}
          *_{power_cap_watts}w.csv   | /x/load_300w.csv                  | {'power_cap_watts':300.0}
          {params.model}-(a)/*       | /x/big one-(a)/r.csv              | {'params':{'model':'big one'}}
          """)
  void aPathGivesParamsAndContractKeys(String pattern, String path, String contract) {
    assertThat(
            new PathPattern(pattern)
                .settingsOf(Path.of(path), null)
                .orElseThrow()
                .contract()
                .json())
        .isEqualTo(contract.replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain.json", "tp{tp", "{a}{b}", "{a}/{a}", "{a b}"})
  void aPatternThatCannotWorkIsRefused(String pattern) {
    assertThatThrownBy(() -> new PathPattern(pattern)).hasMessageStartingWith("--path-pattern");
  }

  @Test
  void aRunThatDoesNotFitIsNamed() {
    Imports imports = new Imports(folder);
    imports.write("tp2.csv", load(2));
    imports.write("rerun.csv", load(3));

    assertThatThrownBy(() -> imports.load(group("tp{tp}.csv")))
        .hasMessageContaining("rerun.csv: holds a run");
  }

  @Test
  void importingAgainNeitherUndoesAnAmendmentNorDropsOtherParams() {
    Imports imports = new Imports(folder);
    imports.write("tp2.csv", load(2));
    imports.write("joulebook.yaml", "params: {tp: 1, dtype: bf16}");
    imports.load(group("tp{tp}.csv"));
    imports.events.add(
        new RunDeclaration(imports.names().first(), Params.one("tp", "8"), 1, false));

    imports.load(group("tp{tp}.csv", "params.batch=64"));

    assertThat(imports.onlyContract().params())
        .isEqualTo(Map.of("tp", "8", "dtype", "bf16", "batch", "64"));
    assertThat(imports.notes)
        .filteredOn(note -> note.contains("keeps its later value"))
        .singleElement()
        .asString()
        .contains("of tp, 8");
  }
}
