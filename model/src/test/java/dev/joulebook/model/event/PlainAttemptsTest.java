package dev.joulebook.model.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainAttemptsTest {
  private static final String START =
      "{'type':'request','run':'r','id':'1','sent_at':1772445600,'ended_at':1772445601";

  private final List<String> lines = new ArrayList<>();

  @Test
  void aLineInheritsNothingFromTheOneBefore() {
    assertThat(((Request) read(START + ",'task':'t','chunk_gaps_us':[1,2]}")).chunkGapsUs())
        .containsExactly(1, 2);
    assertThat(read(START + ",'task':null}")).isEqualTo(EventReader.read(json(START + "}")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "} {}",
        "}}",
        ",'chunk_gaps_us':[1",
        ",'fingerprint':1}",
        ",'type':'power'}",
        ",'unknown':1}",
        ",'id':'2'}",
        ",'task':'B\u00fcro'}",
        ",'scheduled_at':'2026-03-02 10:00:00'}",
        ",'scheduled_at':99999999999999999999}",
        ",'chunk_gaps_us':[1,2.5]}",
        ",'chunk_gaps_us':[4294967297]}",
        ",'step':-1}"
      })
  void aLineThatIsBadOrDependsOnItsFileIsLeft(String end) {
    assertThat(read(START + "}")).isNotNull();
    assertThat(read(START + end)).isNull();
    assertThat(read(START + "}")).isEqualTo(EventReader.read(json(START + "}")));
  }

  @Test
  void anotherTypeOfEventIsLeft() {
    assertThat(read(START.replace("request", "verdict") + "}")).isNull();
    assertThat(read(START.replace("'type':'request',", "") + "}")).isNull();
  }

  @Test
  void callsAndRequestsMayAlternateWithTheirKeysInAnyOrder() {
    String times = "'sent_at':1772445600,'ended_at':1772445601";
    for (String line :
        List.of(
            "{'type':'call','service':'s','id':'1','tenant':'t','weight':2," + times + "}",
            START + "}",
            "{" + times + ", 'id' : '2', 'service': 's', 'error': 'lost', 'type': 'call'}",
            "{'type':'call','service':'s','id':'3','task':'3','tenant':null," + times + "}")) {
      assertThat(read(line)).isEqualTo(EventReader.read(json(line)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {",'run':'r'}", ",'revision':1}", ",'weight':0}", ",'type':'request'}"})
  void aCallWithAFieldThatItCannotHaveIsLeft(String end) {
    String call = START.replace("request", "call").replace("run", "service");
    assertThat(read(call + "}")).isNotNull();
    assertThat(read(call + end)).isNull();
  }

  @Test
  void neighboursShareASliceUpToALineThatIsLeft() {
    List<EventColumns.Slice> slices =
        Lines.slices(
            Stream.of("}", "}", ",'step':3,'steps':3}", "}")
                .map(end -> json(START + end).getBytes(UTF_8))
                .toList());
    assertThat(slices.get(0)).isSameAs(slices.get(1));
    assertThat(slices)
        .extracting(each -> each == null ? 0 : each.size())
        .containsExactly(2, 2, 0, 1);
  }

  /** After all the lines so far. */
  private Event read(String line) {
    lines.add(json(line));
    List<Event> events = Lines.events(lines.stream().map(each -> each.getBytes(UTF_8)).toList());
    return events.get(events.size() - 1);
  }

  private static String json(String line) {
    return line.replace('\'', '"');
  }
}
