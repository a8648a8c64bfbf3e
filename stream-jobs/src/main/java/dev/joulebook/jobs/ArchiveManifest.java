package dev.joulebook.jobs;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What one task of the archive job staged between two checkpoints. It is written after its files.
 *
 * @param ranges by partition, the messages that the files hold
 */
public record ArchiveManifest(List<String> files, Map<Integer, Range> ranges) {
  public static final String NAME = "manifest.json";

  /** The job writes this file again at each checkpoint, whether or not messages came. */
  public static final String HEARTBEAT = "heartbeat";

  /**
   * A task writes this file, with its number added, again while it reads more than a trickle of the
   * agents' events.
   */
  public static final String DEMAND = "demand-";

  /**
   * The messages of one partition.
   *
   * @param from where the task stood before
   * @param first the offset of the first message; later than {@code from} after the markers of
   *     transactions, or after messages that Kafka had deleted
   * @param to the offset after the last message
   */
  public record Range(long from, long first, long to) {}

  /**
   * Whether adding this to files that end at these offsets leaves no message out and repeats none.
   */
  public boolean continues(Map<Integer, Long> offsets) {
    return ranges.entrySet().stream()
        .allMatch(
            each -> {
              long offset = offsets.getOrDefault(each.getKey(), 0L);
              return each.getValue().from <= offset && offset <= each.getValue().first;
            });
  }

  public Map<Integer, Long> ends() {
    return ranges.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().to));
  }

  public String json() {
    List<Map<String, Number>> partitions = new ArrayList<>();
    ranges.forEach(
        (partition, range) ->
            partitions.add(
                Map.of(
                    "partition",
                    partition,
                    "from",
                    range.from,
                    "first",
                    range.first,
                    "to",
                    range.to)));
    return Json.write(Map.of("files", files, "ranges", partitions)) + "\n";
  }

  public static ArchiveManifest parse(String json) {
    Fields manifest = new Fields(Json.readObject(json), null);
    Map<Integer, Range> ranges = new TreeMap<>();
    for (Object element : elements(manifest, "ranges")) {
      if (!(element instanceof Map<?, ?> range
          && range.get("partition") instanceof Long partition
          && range.get("from") instanceof Long from
          && range.get("first") instanceof Long first
          && range.get("to") instanceof Long to)) {
        throw manifest.wrong("ranges", "ranges of offsets");
      }
      ranges.put(partition.intValue(), new Range(from, first, to));
    }
    return new ArchiveManifest(
        elements(manifest, "files").stream().map(String::valueOf).toList(), ranges);
  }

  private static List<?> elements(Fields manifest, String name) {
    return Json.elements(manifest.raw(name)).orElseThrow(() -> manifest.wrong(name, "a list"));
  }
}
