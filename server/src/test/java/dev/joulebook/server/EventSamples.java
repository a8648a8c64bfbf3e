package dev.joulebook.server;

import dev.joulebook.energy.Settlement;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.Table;
import dev.joulebook.model.table.UnixNanos;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An event of every type, made from its record, with no component null or at its default. */
final class EventSamples {
  static final String RUN = "r";
  private static final long START = 1_772_445_600L * Times.SECOND;

  /** For components that take only certain values. Any other gets one by its type and position. */
  private static final Map<String, Object> PARTICULAR =
      Map.ofEntries(
          Map.entry("run", RUN),
          Map.entry("PowerSample.host", Contract.privateHost(RUN)),
          Map.entry("currency", "EUR"),
          Map.entry("pue", 1.25),
          Map.entry("sloAttainment", 0.5),
          Map.entry("match", "namespace=ml-*"),
          Map.entry("usefulTokens", 2L),
          Map.entry("okRequests", 2L),
          Map.entry("month", "2026-03"),
          Map.entry("forMonth", "2026-02"),
          Map.entry("timeZone", "Europe/Berlin"),
          Map.entry("closingBoundary", "wall"),
          Map.entry("token", "a-token"),
          Map.entry("latenciesMs", new TreeMap<>(Map.of("ttft_p99_ms", 2.5))),
          Map.entry("contract", Contract.EMPTY.with(ContractKey.MODEL, "m")),
          Map.entry("Frozen.json", frozenResult()),
          // No producer may claim this, so it is never read from an event.
          Map.entry("Deletion.applied", false),
          Map.entry("Call.revision", 0),
          Map.entry("Call.repeated", false));

  private EventSamples() {}

  static List<Event> all() {
    return records(Event.class).map(record -> (Event) of(record)).toList();
  }

  static <T> T of(Class<T> record) {
    RecordComponent[] components = record.getRecordComponents();
    Object[] values = new Object[components.length];
    for (int i = 0; i < values.length; i++) {
      String name = components[i].getName();
      Object particular =
          PARTICULAR.getOrDefault(record.getSimpleName() + "." + name, PARTICULAR.get(name));
      values[i] = particular != null ? particular : value(components[i], i + 2);
    }
    try {
      Class<?>[] types =
          Arrays.stream(components).map(RecordComponent::getType).toArray(Class[]::new);
      return record.getDeclaredConstructor(types).newInstance(values);
    } catch (ReflectiveOperationException refused) {
      throw new LinkageError("give " + record + " values that it takes", refused);
    }
  }

  private static Stream<? extends Class<?>> records(Class<?> type) {
    if (type == FlatEvent.class) {
      return Table.flatEvents().stream();
    }
    return type.isRecord()
        ? Stream.of(type)
        : Arrays.stream(type.getPermittedSubclasses()).flatMap(EventSamples::records);
  }

  private static Object value(RecordComponent component, int number) {
    Class<?> type = MethodType.methodType(component.getType()).wrap().returnType();
    if (type.isEnum()) {
      return type.getEnumConstants()[type.getEnumConstants().length - 1];
    }
    return Map.<Class<?>, Object>of(
            String.class,
            "\u00e4 '" + component.getName() + "\"",
            Boolean.class,
            true,
            Integer.class,
            number,
            Long.class,
            component.isAnnotationPresent(UnixNanos.class) ? START + number : (1L << 40) + number,
            Double.class,
            number + 0.1,
            int[].class,
            new int[] {0, number, Integer.MAX_VALUE},
            List.class,
            List.of("a", "b" + number),
            Map.class,
            new TreeMap<>(Map.of("a=b", "c, d", "e", "")))
        .get(type);
  }

  private static String frozenResult() {
    RunResult result =
        Settlement.preview(
            RUN, List.of(Request.builder(RUN, "1", START, START + Times.SECOND).build()));
    return Json.write(stored(result));
  }

  /** As DuckDB gives a stored row in JSON. */
  private static Object stored(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(EventSamples::stored).toList();
    } else if (!(value instanceof Record)) {
      return value;
    }
    Map<String, Object> row = new LinkedHashMap<>();
    for (Column column : Column.of(value.getClass())) {
      Object inner = column.valueIn(value);
      row.put(
          column.name(),
          column.kind() == Column.Kind.TIME && inner instanceof Long nanos
              ? Times.instant(nanos).toString().replace("Z", "")
              : stored(inner));
    }
    return row;
  }
}
