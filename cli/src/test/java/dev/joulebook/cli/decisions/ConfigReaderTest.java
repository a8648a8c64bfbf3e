package dev.joulebook.cli.decisions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigReaderTest {
  private static final String PLAN =
      """
      currency: usd

      workload: {scenario: Offline, input_tokens: 400, output_tokens: 100}
      demand:
        mean: 20 000
        peak: 4e4
      candidates:
        - &today {name: today, current: yes, curve: eight, accelerator_hour_price: "2,50"}
        - <<: *today
          name: NO
          current: no
      """;

  @TempDir Path folder;

  private Map<String, Object> read(String text) throws IOException {
    return PlanFile.read(Files.writeString(folder.resolve("plan.yaml"), text), name -> "c/" + name);
  }

  @Test
  void aliasesThatDoubleEachOtherAreRefusedBeforeTheyAreExpanded() {
    StringBuilder text = new StringBuilder("k0: &k0 [a, a, a, a, a, a, a, a, a]\n");
    for (int i = 1; i < 24; i++) {
      text.append("k%1$d: &k%1$d [*k%2$d, *k%2$d]\n".formatted(i, i - 1));
    }
    assertThatThrownBy(() -> read(text.toString())).hasMessageContaining("millions of values");
  }

  @Test
  void valuesComeCheckedAndTyped() throws IOException {
    assertThat(Json.write(read(PLAN)).replace('"', '\''))
        .isEqualTo(
            "{'currency':'USD',"
                + "'workload':{'scenario':'offline','input_tokens':400.0,'output_tokens':100.0},"
                + "'demand':{'mean':20000.0,'peak':40000.0},'candidates':["
                + "{'current':true,'name':'today','curve':'c/eight','accelerator_hour_price':2.5},"
                + "{'current':false,'name':'NO','curve':'c/eight','accelerator_hour_price':2.5}]}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      peak: 4e4     | peak: many      | demand: peak is 'many'; it must be a plain number, without a unit or a currency sign (line 6)
      peak: 4e4     | peak:           | demand: peak is missing; it is required (line 6)
      peak: 4e4     | growth: 5%      | demand: peak is missing; it is required (line 4)
      peak: 4e4     | peak: 4         | demand: mean is above peak; correct one of them (line 5)
      current: no   | curent: no      | entry 2 of candidates: the key 'curent' is unknown; did you mean current? (line 11)
      current: no   | owned: cheap    | entry 2 of candidates: owned must be a mapping such as {name: value} (line 11)
      current: no   | published: {}   | entry 2 of candidates: published: model is missing; results of different models cannot be ranked (line 11)
      Offline       | offline, mix: a | workload: mix must be a list; write each entry as `- key: value` (line 3)
      Offline       | offline, mix: [a] | workload: entry 1 of mix: write it as `- key: value` (line 3)
      currency: usd | currency: &a [*a] | an alias is inside its own anchor; write the value out
      """)
  void anErrorNamesTheKeyAndItsLine(String clean, String other, String message) {
    assertThatThrownBy(() -> read(PLAN.replace(clean, other)))
        .isInstanceOf(BadInputException.class)
        .hasMessageEndingWith("plan.yaml: " + message);
  }
}
