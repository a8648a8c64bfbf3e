package dev.joulebook.model.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParamsTest {
  private static ContractHistory history(String... events) {
    return ContractHistory.among(
        Stream.of(events)
            .map(
                fields ->
                    EventReader.read(
                        ("{'type':'run','run':'r'," + fields + "}").replace('\'', '"')))
            .map(event -> EventReader.read(EventWriter.line(event)))
            .toList());
  }

  @Test
  void eachParamIsAmendedAndClearedByItselfInAnyOrder() {
    List<String> events =
        new ArrayList<>(
            List.of(
                "'params':{'a':1,'b':2,'c':3}",
                "'params.d':'x,y'",
                "'version':1,'params':{'a':'9','b':null}"));
    for (int turn = 0; turn < events.size(); turn++) {
      Collections.rotate(events, 1);
      ContractHistory history = history(events.toArray(String[]::new));

      assertThat(history.current().params()).isEqualTo(Map.of("a", "9", "c", "3", "d", "x,y"));
      assertThat(history.conflicts()).isEmpty();
    }
  }

  @Test
  void aContractWhoseParamsAreAllClearedHasNone() {
    assertThat(history("'params':{'a':1}", "'version':1,'params':null").current())
        .isEqualTo(Contract.EMPTY);
    assertThat(history("'params':{'a':1}", "'version':1,'params.a':''").current())
        .isEqualTo(Contract.EMPTY);
  }

  @Test
  void twoValuesOfOneRankConflictUntilALaterOneDecides() {
    assertThat(history("'params.a':1", "'params.a':2").conflicts())
        .containsExactly(ContractKey.PARAMS);
    assertThat(history("'params.a':1", "'params.a':2", "'version':1,'params.a':3").conflicts())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "4x", "a b", "a'b", "$.a", "params.a"})
  void aNameIsOneWord(String name) {
    assertThatThrownBy(() -> Params.one(name, "1")).hasMessageContaining("begin with a letter");
  }
}
