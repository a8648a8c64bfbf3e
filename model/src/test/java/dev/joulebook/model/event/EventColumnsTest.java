package dev.joulebook.model.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.table.RecordValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Events that are checked by column must fare exactly as they do one by one. */
class EventColumnsTest {
  private static final long NOW = 1_772_445_600L * Times.SECOND;

  /** The first is good for any field of its kind, and the others only for some. */
  private static List<Object> candidates(EventField field) {
    if (field.column().javaType().isEnum()) {
      Enum<?> first = (Enum<?>) field.column().javaType().getEnumConstants()[0];
      return Arrays.asList(first, null, "Warmup", "timeout", "none", "");
    }
    return switch (field.column().kind()) {
      case TEXT -> Arrays.asList("a", null, "b", " b ", "B\u00fcro", "", "x".repeat(600), "a\nb");
      case TIME -> Arrays.asList(NOW, null, NOW + 1, NOW - 1, NOW / 1000, NOW * 2, 0L, -1L);
      case INT ->
          Arrays.asList(field.name().equals("steps") ? 2 : 1, null, 0, 2, -1, 2_100_000_000);
      case DOUBLE -> Arrays.asList(1.0, null, 2.5, 0.5, 0.0, -1.0, Double.NaN, 1e7);
      case BOOLEAN -> Arrays.asList(true, null, false);
      default -> Arrays.asList(new int[] {1, 70_000}, null, new int[0], new int[] {-1});
    };
  }

  @Property(seed = "35", tries = 400)
  void eachRowGivesTheSameEventOrTheSameFault(@ForAll long seed, @ForAll boolean calls) {
    Random random = new Random(seed);
    EventColumns columns = new EventColumns(calls ? Call.class : Request.class);
    EventSchema schema = columns.schema();
    int rows = 1 + random.nextInt(12);
    List<Object[]> sent = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      sent.add(schema.newRow());
    }
    for (EventField field : schema.fields()) {
      List<Object> values = candidates(field);
      int usual = random.nextInt(field.isRequired() ? 40 : 3) == 0 ? 1 : 0;
      usual = random.nextInt(60) == 0 ? random.nextInt(values.size()) : usual;
      for (Object[] row : sent) {
        row[field.position()] =
            values.get(random.nextInt(15) == 0 ? random.nextInt(values.size()) : usual);
        columns.vector(field.position()).add(row[field.position()]);
      }
    }
    columns.endAt(rows);
    BatchWriter batch = new BatchWriter();
    batch.add(columns.all());
    Map<Integer, String> faults = new TreeMap<>();
    List<Event> events =
        BatchReader.read(
                batch.message(), event -> event, (row, fault) -> faults.put(row, fault.reason()))
            .events();

    Map<Integer, String> expectedFaults = new TreeMap<>();
    List<Event> expected = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      try {
        EventSchema.Values values = schema.read(sent.get(row));
        expected.add(calls ? Call.complete(values) : Request.complete(values));
      } catch (BadInputException fault) {
        expectedFaults.put(row + 1, fault.reason());
      }
    }
    assertThat(faults).isEqualTo(expectedFaults);
    assertThat((Object) values(events)).isEqualTo(values(expected));
  }

  @Example
  void manyTextsComeBackWhetherOrNotTheyRepeat() {
    List<Event> calls = new ArrayList<>();
    BatchWriter batch = new BatchWriter();
    for (int i = 0; i < 3000; i++) {
      calls.add(
          Call.builder("s" + i % 3, "c" + i, NOW, NOW + i)
              .tenant(i % 7 == 0 ? null : "t" + i % 900)
              .build());
      batch.add(calls.get(i));
    }
    assertThat(BatchReader.read(batch.message())).isEqualTo(calls);
    assertThat(batch.size()).isGreaterThan(batch.message().length);
  }

  @Example
  void moreRowsThanTheMessageCouldHoldAreDamage() {
    EventColumns columns = new EventColumns(Request.class);
    columns.endAt(100_000);
    BatchWriter batch = new BatchWriter();
    batch.add(columns.all());
    assertThatThrownBy(() -> BatchReader.read(batch.message()))
        .hasMessageContaining("a damaged binary batch");
  }

  private static Object[][] values(List<Event> events) {
    return events.stream()
        .map(event -> RecordValues.of(event.getClass()).in(event))
        .toArray(Object[][]::new);
  }
}
