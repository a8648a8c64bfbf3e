package dev.joulebook.ingest.workload;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.CsvRow;
import dev.joulebook.ingest.text.Delimiter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Fingerprint;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Recorded arrivals and lengths, from Azure's CSV or Mooncake's JSON Lines. */
record Trace(String name, List<Arrival> arrivals) {
  private static final int BLOCK_TOKENS = 512;

  /** Equal leading {@code blocks} mean a shared prefix. */
  record Arrival(long nanos, int inputTokens, int outputTokens, int[] blocks) {}

  static Trace read(InputFile file) {
    List<Arrival> arrivals = new ArrayList<>();
    List<String> header = new ArrayList<>();
    String top = file.head().isEmpty() ? "" : file.head().get(0).text();
    Delimiter delimiter =
        Collections.max(
            List.of(Delimiter.values()),
            Comparator.comparingInt(each -> each.splitLeniently(top).size()));
    Consumer<CsvRow> take =
        row -> {
          try {
            if (isObject(row.line().text())) {
              arrivals.add(mooncake(Tree.parse(row.line().requireIntact()).fields()));
            } else if (header.isEmpty()) {
              row.requireCells().forEach(cell -> header.add(cell.toLowerCase(Locale.ROOT)));
            } else if (!row.requireCells().stream().allMatch(String::isEmpty)) {
              arrivals.add(azure(header, row.cells()));
            }
          } catch (BadInputException bad) {
            throw bad.at(file + ":" + row.line().number());
          }
        };
    if (isObject(top)) {
      file.eachLine(
          line ->
              take.accept(
                  new CsvRow(
                      line,
                      isObject(line.text()) ? List.of() : delimiter.splitLeniently(line.text()))));
    } else {
      delimiter.eachRow(file, take);
    }
    if (arrivals.isEmpty()) {
      throw new BadInputException(
          file + ": has no requests; give an Azure CSV or a Mooncake JSON Lines trace");
    }
    arrivals.sort(Comparator.comparingLong(Arrival::nanos));
    return new Trace(file.name(), arrivals);
  }

  long lengthNanos() {
    return arrivals.get(arrivals.size() - 1).nanos() - arrivals.get(0).nanos();
  }

  Iterator<Task> tasks(Texts texts, double speed) {
    long first = arrivals.get(0).nanos();
    return arrivals.stream()
        .map(
            arrival -> {
              Message prompt =
                  Message.user(texts.blocks(arrival.blocks(), BLOCK_TOKENS, arrival.inputTokens()));
              Task.Step step =
                  new Task.Step(
                      List.of(prompt), arrival.outputTokens(), false, 0, arrival.inputTokens());
              return new Task(
                  null, List.of(step), null, Math.round((arrival.nanos() - first) / speed));
            })
        .iterator();
  }

  private static boolean isObject(String line) {
    return line.stripLeading().startsWith("{");
  }

  private static Arrival mooncake(Fields row) {
    return new Arrival(
        Math.round(row.required("timestamp", row::number) * 1e6),
        tokens(row, "input_length"),
        tokens(row, "output_length"),
        row.raw("hash_ids") instanceof int[] ids
            ? ids
            : requireNonNullElse(row.list("hash_ids"), List.<String>of()).stream()
                .mapToInt(id -> (int) new Fingerprint().add(id).value())
                .toArray());
  }

  private static Arrival azure(List<String> header, List<String> cells) {
    if (!header.containsAll(List.of("timestamp", "contexttokens", "generatedtokens"))
        || cells.size() != header.size()) {
      throw new BadInputException(
          "not a row under the header TIMESTAMP,ContextTokens,GeneratedTokens; keep the trace as it was published");
    }
    Map<String, String> values = new HashMap<>();
    IntStream.range(0, cells.size()).forEach(i -> values.put(header.get(i), cells.get(i)));
    // Only the gaps matter, so any zone will do.
    Fields row = new Fields(values, ZoneOffset.UTC);
    return new Arrival(
        row.required("timestamp", row::time),
        tokens(row, "contexttokens"),
        tokens(row, "generatedtokens"),
        new int[0]);
  }

  /** An endpoint cannot be asked for no tokens. */
  private static int tokens(Fields row, String name) {
    return Lengths.count(name, Math.max(1, row.required(name, row::total)));
  }
}
