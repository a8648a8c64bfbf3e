package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.text.Delimiter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.Params;
import dev.joulebook.model.contract.ValueKind;
import dev.joulebook.model.event.Boundary;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that lists a sweep: {@code path}, {@code power} and contract keys, a row per run. */
public final class Manifest {
  private static final Set<String> OWN_COLUMNS =
      Set.of("path", "power", "host", "boundary", "meter");

  /** The fields that no other table has. */
  static final Layout LAYOUT = new Layout(null).field("path", Quantity.TEXT, "");

  private Manifest() {}

  /** Paths are relative to the manifest. A row's values outrank those of {@code common}. */
  public static List<ImportGroup> read(Path path, ImportGroup common, ImportOptions options) {
    InputFile file = new InputFile(path);
    for (Line line : file.head()) {
      for (Delimiter delimiter : Delimiter.values()) {
        List<String> cells = delimiter.splitLeniently(line.text());
        List<String> header = cells.stream().map(cell -> field(cell, options.map())).toList();
        if (header.contains("path")) {
          cells.stream()
              .flatMap(cell -> mapping(cell, options.map()).stream())
              .forEach(options.map()::markApplied);
          return rows(file, delimiter, line, header, common, options);
        }
      }
    }
    throw new BadInputException(
        path
            + ": no path column; start it with a header such as path,power,concurrency, or give --map path=COLUMN");
  }

  private static String field(String header, ColumnMap map) {
    String field = mapping(header, map).map(ColumnMap.Mapping::field).orElse(header);
    return field.startsWith(Params.PREFIX) ? field : field.toLowerCase(Locale.ROOT);
  }

  /** A column that a manifest knows is left alone: its namesake in a listed table is meant. */
  private static Optional<ColumnMap.Mapping> mapping(String header, ColumnMap map) {
    return map.of(header).stream()
        .filter(each -> each.field().equals(ColumnMap.SKIP) || isField(each.field()))
        .filter(each -> !isField(header))
        .findFirst();
  }

  private static boolean isField(String header) {
    String name = header.toLowerCase(Locale.ROOT);
    return OWN_COLUMNS.contains(name)
        || name.equals("run")
        || Stream.of(ContractKey.values()).anyMatch(key -> key.label().equals(name));
  }

  private static List<ImportGroup> rows(
      InputFile file,
      Delimiter delimiter,
      Line headerLine,
      List<String> header,
      ImportGroup common,
      ImportOptions options) {
    List<ImportGroup> groups = new ArrayList<>();
    Numerals numerals = new Numerals(file, delimiter, options.decimal());
    delimiter.eachRow(
        file,
        row -> {
          Line line = row.line();
          try {
            if (line.number() > headerLine.number() && !line.text().equals(headerLine.text())) {
              Map<String, @Nullable Object> values = values(header, row.requireCells(), numerals);
              if (!values.isEmpty()) {
                groups.add(group(file.path(), values, common, options));
              }
            }
          } catch (BadInputException bad) {
            throw bad.at(file + ":" + line.number());
          }
        });
    if (groups.isEmpty()) {
      throw new BadInputException(file + ": lists no run; add a row for each under the header");
    }
    return groups;
  }

  private static Map<String, @Nullable Object> values(
      List<String> header, List<String> cells, Numerals numerals) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      String name = i < header.size() ? header.get(i) : "";
      if (cell.isEmpty() || name.equals(ColumnMap.SKIP)) {
        continue;
      }
      if (name.isEmpty() || values.containsKey(name)) {
        throw new BadInputException(
            Words.quote(cell)
                + " has no header of its own; name each column once, and quote cells that hold the delimiter");
      }
      ValueKind kind =
          OWN_COLUMNS.contains(name) || name.equals("run") || name.startsWith(Params.PREFIX)
              ? ValueKind.TEXT
              : ContractKey.named(name).kind();
      boolean text = kind == ValueKind.TEXT || kind == ValueKind.LIST || kind == ValueKind.MAP;
      values.put(
          name,
          text
              ? cell
              : numerals.plain(cell, i, kind == ValueKind.COUNT || kind == ValueKind.INTEGER));
    }
    return values;
  }

  private static ImportGroup group(
      Path manifest,
      Map<String, @Nullable Object> values,
      ImportGroup common,
      ImportOptions options) {
    Fields fields = new Fields(values, null);
    List<Path> power = new ArrayList<>(common.power());
    for (String log : requireNonNullElse(fields.text("power"), "").split("[;|]")) {
      if (!log.isBlank()) {
        power.add(beside(manifest, log));
      }
    }
    String host = fields.name("host");
    String boundary = fields.name("boundary");
    String meter = fields.name("meter");
    Map<String, @Nullable Object> keys = new LinkedHashMap<>(values);
    keys.keySet().removeAll(OWN_COLUMNS);
    return new ImportGroup(
        List.of(beside(manifest, fields.required("path", fields::text))),
        power,
        host == null ? common.host() : host,
        boundary == null ? common.boundary() : Boundary.named(boundary),
        meter == null ? common.meter() : meter,
        common.settings().overlaidBy(Settings.read(keys, options.zone())),
        common.pattern());
  }

  private static Path beside(Path manifest, String name) {
    try {
      Path path = manifest.resolveSibling(name.strip().replace('\\', '/'));
      if (Files.exists(path)) {
        return path;
      }
    } catch (InvalidPathException unusable) {
      // Reported below, like any path that leads nowhere.
    }
    throw new BadInputException(
        Words.quote(name) + " does not exist; paths are relative to the manifest");
  }
}
