package dev.joulebook.warehouse.storage;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.table.Column;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The messages that Kafka deleted before they were archived. Nothing can bring them back, so they
 * are reported until someone deletes the file that lists them.
 */
public record ExpiredOffsets(Warehouse warehouse) {
  static final String FILE = "expired-offsets.jsonl";

  /** Both offsets are included. */
  public record Range(String topic, int partition, long first, long last, String foundAt) {
    long messages() {
      return last - first + 1;
    }
  }

  public List<Range> ranges() throws IOException {
    try {
      return warehouse
          .storage()
          .readText(FILE)
          .orElse("")
          .lines()
          .filter(line -> !line.isBlank())
          .map(ExpiredOffsets::range)
          .toList();
    } catch (BadInputException damaged) {
      throw new IllegalStateException(file() + " is damaged; read what it says, and delete it");
    }
  }

  /**
   * A range that begins where a listed one does takes its place, so finding it again adds nothing.
   */
  public void add(Range found) throws IOException {
    Stream<Range> others =
        ranges().stream()
            .filter(
                held ->
                    !(held.topic.equals(found.topic)
                        && held.partition == found.partition
                        && held.first == found.first));
    warehouse
        .storage()
        .write(
            FILE,
            Stream.concat(others, Stream.of(found)).map(ExpiredOffsets::line).collect(joining()));
  }

  public long messages() throws IOException {
    return ranges().stream().mapToLong(Range::messages).sum();
  }

  /** One line, or none. */
  public List<String> warnings() throws IOException {
    List<Range> ranges = ranges();
    return ranges.isEmpty()
        ? List.of()
        : List.of(
            "Kafka deleted %s before they were archived (%s); publish them again if you can, lengthen the topic's retention, and then delete %s"
                .formatted(
                    Words.count(messages(), "message"),
                    Words.some(
                        ranges.stream()
                            .map(
                                each ->
                                    "%s partition %d offsets %d to %d"
                                        .formatted(
                                            each.topic, each.partition, each.first, each.last))
                            .toList()),
                    file()));
  }

  private static Range range(String line) {
    Fields fields = new Fields(Json.readObject(line), null);
    return new Range(
        fields.required("topic", fields::text),
        fields.required("partition", name -> fields.count(name, 0)),
        fields.required("first", fields::total),
        fields.required("last", fields::total),
        fields.required("found_at", fields::text));
  }

  private static String line(Range range) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    Column.of(Range.class).forEach(column -> fields.put(column.name(), column.valueIn(range)));
    return Json.write(fields) + "\n";
  }

  private String file() {
    return warehouse.location() + "/" + FILE;
  }
}
