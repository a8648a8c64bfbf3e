package dev.joulebook.model.event;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

/** Takes lines the way of an import: into columns, and through a batch. */
final class Lines {
  private Lines() {}

  static List<EventColumns.Slice> slices(List<byte[]> lines) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int[] ends = new int[lines.size()];
    for (int i = 0; i < ends.length; i++) {
      bytes.writeBytes(lines.get(i));
      ends[i] = bytes.size();
    }
    return PlainAttempts.read(bytes.toByteArray(), ends);
  }

  /** Null for each line that is left to the general reader. */
  static List<Event> events(List<byte[]> lines) {
    List<Event> events = new ArrayList<>();
    List<EventColumns.Slice> slices = slices(lines);
    while (events.size() < lines.size()) {
      EventColumns.Slice slice = slices.get(events.size());
      if (slice == null) {
        events.add(null);
      } else {
        BatchWriter batch = new BatchWriter();
        batch.add(slice);
        events.addAll(BatchReader.read(batch.message()));
      }
    }
    return events;
  }
}
