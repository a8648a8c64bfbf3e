package dev.joulebook.ingest.importing.corrections;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.table.Column;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads and changes the {@code version} of any flat event that has one. */
public final class Versions {
  private Versions() {}

  static int of(FlatEvent event) {
    return Column.of(event.getClass()).stream()
        .filter(Versions::isVersion)
        .map(column -> (Integer) requireNonNull(column.valueIn(event)))
        .findFirst()
        .orElseThrow();
  }

  public static <T extends FlatEvent> T with(T event, int version) {
    Map<String, @Nullable Object> values = Json.readObject(EventWriter.line(event));
    values.put("version", version);
    @SuppressWarnings("unchecked") // The line names the event's own type.
    T changed = (T) EventReader.read(new Fields(values, null));
    return changed;
  }

  /** The fields in which two events of one type differ, their versions apart. */
  static List<String> differences(FlatEvent one, FlatEvent other) {
    return Column.of(one.getClass()).stream()
        .filter(
            column ->
                !isVersion(column) && !Objects.equals(column.valueIn(one), column.valueIn(other)))
        .map(Column::name)
        .toList();
  }

  private static boolean isVersion(Column column) {
    return column.name().equals("version");
  }
}
