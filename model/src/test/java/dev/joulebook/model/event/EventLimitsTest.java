package dev.joulebook.model.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.result.FlagCode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventLimitsTest {
  private static final long NOW = 1_772_445_600L * Times.SECOND;

  private static Event read(String fields) {
    return EventReader.read(("{" + fields + "}").replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'type':'run','run':'r','hosts':['h\\u0000']",
        "'type':'run','run':'r','accuracy':1e300",
        "'type':'totals','run':'r','output_tokens':9223372036854775807",
        "'type':'totals','run':'r','duration_s':1e-300",
        "'type':'totals','run':'r','ttft_p95_ms':1e300",
        "'type':'reported_figure','run':'r','name':'n','reported':-1e300",
        "'type':'usage','team':'t','model':'m','started_at':1772445600,'ended_at':1772445601,'requests':1e16",
        "'type':'assignment','host':'h','valid_from':1772445600,'gpus':['\\u0000']",
        "'type':'published_result','id':'i','round':'r','model':'m','scenario':'s','units':'u','result':1e300"
      })
  void whatAnEarlierReleaseStoredIsStillReadButNoLongerLetIn(String fields) {
    Event event = read(fields);
    assertThatThrownBy(() -> EventLimits.check(event)).isInstanceOf(BadInputException.class);
  }

  @Test
  void anEventThatCouldNotBeReadBackIsRefused() {
    assertThatThrownBy(() -> EventLimits.check(new RunEnd("r", 1, Integer.MAX_VALUE)))
        .hasMessageContaining("version");
    assertThatThrownBy(() -> EventLimits.check(FlagCode.SIMULATED.on("x".repeat(513), "m")))
        .hasMessageContaining("512");
  }

  @Test
  void namesAreCountedInCharactersAndARunsOwnHostIsNeverTooLong() {
    String longest = "😀".repeat(Fields.LONGEST_NAME);
    assertThat(Fields.nameOf("run", longest)).isEqualTo(longest);
    assertThat(Fields.nameOf("host", Contract.privateHost(longest))).endsWith(longest);
    assertThatThrownBy(() -> Fields.nameOf("run", longest + "x")).hasMessageContaining("512");
  }

  @Test
  void aListSpellsItsNamesAsReadingsDoAndDropsBlankOnes() {
    RunDeclaration run =
        (RunDeclaration) read("'type':'run','run':'r','hosts':['', ' ', 'cafe\\u0301']");
    assertThat(run.contract().list(ContractKey.HOSTS)).containsExactly("caf\u00e9");
  }

  @Test
  void aBadValueInABatchCostsOnlyItsEvent() {
    PowerSample good = new PowerSample("h", "m", Boundary.WALL, NOW, 1.0, null, null, 0);
    BatchWriter batch = new BatchWriter();
    batch.add(new PowerSample("h", "m", Boundary.WALL, 1000, 1.0, null, null, 0));
    batch.add(good);
    batch.add(good.renamed(" ", "x".repeat(600)));
    batch.add(new RunEnd("r", -1, 0));
    batch.add(good);
    List<Integer> bad = new ArrayList<>();

    assertThat(
            BatchReader.read(batch.message(), event -> event, (number, fault) -> bad.add(number))
                .events())
        .containsExactly(good, good);
    assertThat(bad).containsExactly(1, 3, 4);
  }
}
