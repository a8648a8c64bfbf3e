package dev.joulebook.model.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.event.FieldRules.Default;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventSchemaTest {
  record GpuLease(
      String host,
      @Default("1") double weight,
      @AtLeast(1) @Nullable Integer nodes,
      List<String> gpus,
      Map<String, String> labels,
      int version)
      implements FlatEvent {}

  private static GpuLease read(String json) {
    Fields fields = new Fields(Json.readObject(json.replace('\'', '"')), null);
    return EventSchema.of(GpuLease.class).read(fields).toRecord(GpuLease.class);
  }

  @Test
  void whatIsLeftOutTakesItsDefault() {
    assertThat(EventWriter.line(read("{'host':'h'}")).replace('"', '\''))
        .isEqualTo(
            "{'type':'gpu_lease','host':'h','weight':1.0,'gpus':[],'labels':{},'version':0}");
  }

  @Test
  void listsAndMapsMayBeSpelledInOneCell() {
    GpuLease lease = read("{'host':'h','gpus':['0','1'],'labels':{'tier':2,'app':'a=b'}}");
    assertThat(lease.labels()).containsExactly(Map.entry("app", "a=b"), Map.entry("tier", "2"));
    assertThat(read("{'host':'h','gpus':'0;1','labels':'tier = 2, app=a=b'}")).isEqualTo(lease);
  }

  @Test
  void aDecodedValueIsReadAsAFieldOfThatNameIs() {
    List<Object> values =
        List.of(
            "",
            " a",
            "a",
            "ok",
            "WARMUP",
            "e\u0301",
            "x".repeat(600),
            -1,
            0,
            1,
            1_772_445_600,
            2_000_000_001,
            1L << 31,
            1_772_445_600L * Times.SECOND,
            Times.END,
            1.5,
            true,
            new int[] {1},
            List.of("1"));
    for (EventField field : EventSchema.of(Request.class).fields()) {
      for (Object value : values) {
        assertThat(outcome(() -> field.readValue(value)))
            .as("%s of %s", field.name(), value)
            .isEqualTo(outcome(() -> field.read(new Fields(Map.of(field.name(), value), null))));
      }
    }
  }

  private static Object outcome(Supplier<Object> reading) {
    try {
      return reading.get();
    } catch (BadInputException refused) {
      return refused.reason();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'nodes':0}|host is missing",
        "{'host':'h','nodes':0}|at least 1",
        "{'host':'h','weight':NaN}|a finite number",
        "{'host':'h','version':2000000001}|at most 2000000000",
        "{'host':'h','labels':'tier'}|pairs such as",
        "{'host':'h','labels':'a=1,a=2'}|each key once",
        "{'host':'h','labels':{'a':[1]}}|pairs such as"
      })
  void aBadFieldIsRefusedWithItsCause(String json, String cause) {
    assertThatThrownBy(() -> read(json)).hasMessageContaining(cause);
  }
}
